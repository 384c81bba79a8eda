#pragma once

#include <arpa/inet.h>

#include <optional>
#include <string>

namespace kilnsight::station {

/// Unset unless `text` is four numbers with dots between them.
inline std::optional<in_addr> parse_address(const std::string& text) {
  in_addr address{};
  if (::inet_pton(AF_INET, text.c_str(), &address) != 1) return std::nullopt;
  return address;
}

/// Whether `text` is an address in 127.0.0.0/8.
inline bool is_loopback(const std::string& text) {
  const std::optional<in_addr> address = parse_address(text);
  return address && ntohl(address->s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

}  // namespace kilnsight::station
