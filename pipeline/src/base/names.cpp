#include "kilnsight/pipeline/names.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <numeric>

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

const Names& names_of(Route) {
  static const Names names = {"accept", "review", "resample", "reject"};
  return names;
}

const Names& names_of(Reason) {
  static const Names names = {"good",       "defect",  "borderline", "ambiguous", "rule",         "unfamiliar",
                              "unreadable", "no_part", "exposure",   "blur",      "missing_view", "repeated_frame"};
  return names;
}

const Names& names_of(Conclusion) {
  static const Names names = {"tolerate", "review", "reject"};
  return names;
}

const Names& names_of(Bayer) {
  static const Names names = {"none", "rggb", "bggr", "grbg", "gbrg"};
  return names;
}

const Names& names_of(Level) {
  static const Names names = {"cell", "image"};
  return names;
}

const Names& names_of(ClassifierKind) {
  static const Names names = {"prototypes", "neighbours"};
  return names;
}

const Names& names_of(Combine) {
  static const Names names = {"worst", "mean"};
  return names;
}

const Names& names_of(fuzzy::Scaling) {
  static const Names names = {"zscore", "minmax", "none"};
  return names;
}

const Names& names_of(fuzzy::Method) {
  static const Names names = {"fcm", "afc", "pcm"};
  return names;
}

const Names& names_of(fuzzy::Start) {
  static const Names names = {"kmeans", "random"};
  return names;
}

const Names& names_of(fuzzy::Conjunction) {
  static const Names names = {"min", "product"};
  return names;
}

const Names& names_of(fuzzy::Shape) {
  static const Names names = {"triangle", "trapezoid", "gaussian"};
  return names;
}

std::string nearest_name(std::string_view name, const Names& valid) {
  const std::string typed = lower_case(name.substr(0, kLongestQuote));
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& candidate) { return edit_distance(typed, lower_case(candidate)); });
  return nearest == valid.end() ? std::string() : *nearest;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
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

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, kLongestQuote)), text.size() > kLongestQuote ? "..." : "");
}

}  // namespace kilnsight
