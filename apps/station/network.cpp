#include "station/network.hpp"

#include <arpa/inet.h>

namespace kilnsight::station {

std::optional<in_addr> parse_address(const std::string& text) {
  in_addr address{};
  if (::inet_pton(AF_INET, text.c_str(), &address) != 1) return std::nullopt;
  return address;
}

bool is_loopback(const std::string& text) {
  const std::optional<in_addr> address = parse_address(text);
  return address && ntohl(address->s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

}  // namespace kilnsight::station
