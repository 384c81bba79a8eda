#pragma once

#include <optional>

#include "io/datasets/labels/annotation.hpp"

// Telling the form of a label file by its content, and reading it. All of it throws InputError.
namespace kilnsight {

/// Nothing for JSON or XML that holds no labels, such as a camera's settings.
std::optional<Annotations> parse_json_labels(const std::string& text);
std::optional<Annotations> parse_xml_labels(const std::string& text);

/// Whether the text has a word that only labels would have.
bool speaks_of_labels(const std::string& text);

}  // namespace kilnsight
