#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace kilnsight {

/// Fills the Mustache template web/<name> with `values`, inside web/layout.html, and writes the page whole. Every value
/// is escaped. Null and empty text count as false.
void write_page(const std::filesystem::path& file, const std::string& name, const nlohmann::ordered_json& values);

/// For the values of a page: "0.81", and "81.0%" as a CSS length.
std::string degree_text(double degree);
std::string css_percent(double share);

}  // namespace kilnsight
