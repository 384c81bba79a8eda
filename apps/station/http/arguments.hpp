#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "kilnsight/pipeline/names.hpp"
#include "station/http/exchange.hpp"

// Strict reading of what a request says: a misspelt name is refused, never ignored. All throw HttpError.
namespace kilnsight::station {

/// Removes a parameter and gives its value; empty if there is none.
std::string take_text(Parameters& parameters, const std::string& name);
std::optional<std::int64_t> take_integer(Parameters& parameters, const std::string& name, std::int64_t least,
                                         std::int64_t most);
void refuse_others(const Parameters& parameters);

/// A whole number from 0 that fits an int.
int small_number(const nlohmann::ordered_json& value);

/// The body, which must be a JSON object with no other keys than these.
nlohmann::ordered_json read_object(Exchange& exchange, const Names& keys);

}  // namespace kilnsight::station
