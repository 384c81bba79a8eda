#pragma once

#include <nlohmann/json.hpp>

#include "io/datasets/labels/annotation.hpp"

// Labels in JSON. All of it throws InputError.
namespace kilnsight {

/// Checks the limits before it builds anything.
nlohmann::json parse_label_json(const std::string& text);

/// Null if there is none.
const nlohmann::json& json_member(const nlohmann::json& object, const std::string& key);
const nlohmann::json& json_list(const nlohmann::json& object, const std::string& key);

/// Tools differ in which names and numbers they put in quotes, so these take either.
std::string json_text(const nlohmann::json& object, const std::string& key);
/// 0 if there is none.
double json_number(const nlohmann::json& object, const std::string& key);
std::vector<double> json_numbers(const nlohmann::json& list);

Annotation read_labelme(const nlohmann::json& file);
std::vector<Annotation> read_coco(const nlohmann::json& file);

}  // namespace kilnsight
