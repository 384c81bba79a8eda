#pragma once

#include <map>

#include "config/yaml.hpp"
#include "io/datasets/labels/annotation.hpp"

// The text of YOLO's files. Errors are InputError, and name `source` and the line.
namespace kilnsight {

using NumberedNames = std::map<int, std::string>;

/// Whether the first line is a class and at least four numbers.
bool starts_like_yolo(const std::string& text);

Annotation parse_yolo_labels(const std::string& text, const NumberedNames& names, const std::string& source);

/// The `names` of a data.yaml.
NumberedNames yolo_names(const YamlValue& root, const std::string& source);

/// A name on each line, as in classes.txt.
NumberedNames parse_name_list(const std::string& text);

}  // namespace kilnsight
