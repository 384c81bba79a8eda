#pragma once

#include <map>

#include "kilnsight/pipeline/dataset.hpp"

// The text of YOLO's files. Both throw InputError, naming `source` and the line.
namespace kilnsight {

/// The marks in a YOLO label file, labelled with its own class numbers, which must be keys of `names`.
std::vector<Mark> parse_yolo_labels(const std::string& text, const std::map<int, std::string>& names,
                                    const std::string& source);
/// The `names` of a data.yaml.
std::map<int, std::string> parse_yolo_names(const std::string& yaml, const std::string& source);

}  // namespace kilnsight
