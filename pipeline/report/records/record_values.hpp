#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// Unset where no image could be judged.
std::optional<double> membership_in(const Record& record, std::string_view class_name);

/// The `rules` field of a record.
nlohmann::ordered_json rules_json(const Record& record);

inline constexpr const char* kProvisionalCaution =
    "The model is provisional: its fair sample of defects has under 20 parts, too few to measure its escapes.";

}  // namespace kilnsight
