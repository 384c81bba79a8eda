#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "table/grid.hpp"

namespace kilnsight::table {

std::optional<double> read_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const std::optional<double> value = plain_number(text)) return value;
  }
  // Sign, whole part (plain, or in thousands), fraction and exponent, per cent.
  static const RE2 kSpelled(
      R"(([-+\x{2212}]?)(\d*|[1-9]\d{0,2}(?:[,'\x{2019}\p{Zs}]\d{3})+)((?:\.\d*)?(?:[eE][-+]?\d+)?)\p{Zs}?(%?))");
  static const RE2 kNoDigit(R"(\D)");
  std::string pointed(text);
  if (decimal_mark == ',') {
    std::ranges::transform(text, pointed.begin(), [](char c) { return c == ',' ? '.' : c == '.' ? ',' : c; });
    if (const std::optional<double> value = plain_number(pointed)) return value;
  }
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string percent;
  if (!RE2::FullMatch(pointed, kSpelled, &sign, &whole, &fraction, &percent)) {
    return std::nullopt;
  }
  RE2::GlobalReplace(&whole, kNoDigit, "");
  const std::optional<double> size = plain_number(whole + fraction);
  if (!size) return std::nullopt;
  return (sign.empty() || sign == "+" ? *size : -*size) / (percent.empty() ? 1 : 100);
}

}  // namespace kilnsight::table
