#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

namespace kilnsight {

/// A list in the outermost map, whose items are handed over one at a time. The result has it empty.
struct LongList {
  std::string_view key;
  std::function<void(const nlohmann::json&)> take;
};

/// The MessagePack value that a model's body starts with. Throws std::invalid_argument if it is malformed, is nested
/// over 32 deep, or has a float too large for the integers that it may be cast to.
nlohmann::json read_message_pack(std::string_view bytes, const std::optional<LongList>& list = {});

}  // namespace kilnsight
