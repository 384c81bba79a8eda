#pragma once

#include <netinet/in.h>

#include <optional>
#include <string>

namespace kilnsight::station {

/// Unset unless `text` is four numbers with dots between them.
std::optional<in_addr> parse_address(const std::string& text);

/// Whether `text` is an address in 127.0.0.0/8.
bool is_loopback(const std::string& text);

}  // namespace kilnsight::station
