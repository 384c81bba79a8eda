#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace kilnsight {

/// The MessagePack value that a model's body starts with. Throws std::invalid_argument if it is malformed, is nested
/// over 32 deep, or has a float too large for the integers that it may be cast to.
nlohmann::json read_message_pack(std::string_view bytes);

}  // namespace kilnsight
