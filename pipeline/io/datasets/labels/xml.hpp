#pragma once

#include <pugixml.hpp>

#include "io/datasets/labels/annotation.hpp"

// Labels in XML. All of it throws InputError.
namespace kilnsight {

/// Expands no entity that the file defines, and reads no other file.
pugi::xml_document parse_label_xml(const std::string& text);

/// From Pascal VOC's <annotation>.
Annotation read_voc(pugi::xml_node root);

/// From the <annotations> of "CVAT for images".
std::vector<Annotation> read_cvat(pugi::xml_node root);

}  // namespace kilnsight
