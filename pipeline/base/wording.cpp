#include "base/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kilnsight::wording {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  const double to_an_end = std::min(std::abs(share), std::abs(1 - share));
  int decimals = 0;
  if (to_an_end > 0 && to_an_end < 0.0995)
    decimals = std::max(1, static_cast<int>(std::ceil(-std::log10(to_an_end))) - 2);
  return fmt::format("{:.{}f}%", 100 * share, std::min(decimals, 6));
}

std::string measure(double value) { return value >= 10 ? fmt::format("{:.0f}", value) : fmt::format("{:.2g}", value); }

std::string wrapped(std::string_view text, std::string_view indent, std::size_t width) {
  const std::size_t room = width - indent.size();
  std::string lines;
  while (!text.empty()) {
    std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    lines += fmt::format("{}{}\n", indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace kilnsight::wording
