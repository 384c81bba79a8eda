#include "base/text.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <charconv>
#include <cmath>
#include <locale>
#include <numeric>

#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kLongestQuote = 80;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

bool disturbs_a_line(UChar32 character) {
  const auto type = u_charType(character);
  return type == U_CONTROL_CHAR || type == U_LINE_SEPARATOR || type == U_PARAGRAPH_SEPARATOR ||
         u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL);
}

}  // namespace

std::string nearest_name(std::string_view name, const Names& valid) {
  const std::string typed = lower_case(name.substr(0, kLongestQuote));
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& candidate) { return edit_distance(typed, lower_case(candidate)); });
  return nearest == valid.end() ? std::string() : *nearest;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(lower.data(), lower.data() + lower.size());
  return lower;
}

std::string printable(std::string_view text) {
  std::string safe;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character >= 0 && !disturbs_a_line(character)) {
      safe += text.substr(start, next - start);
      continue;
    }
    for (std::size_t at = start; at < next; ++at) safe += fmt::format("\\x{:02x}", bytes[at]);
  }
  return safe;
}

InputError::InputError(std::string_view message) : std::runtime_error(printable(message)) {}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, kLongestQuote)), text.size() > kLongestQuote ? "..." : "");
}

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace kilnsight
