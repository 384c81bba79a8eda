#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "kilnsight/pipeline/error.hpp"

// yaml-cpp's own conversions follow the global locale, read 010 as 8 and let .nan pass, so none of them is used.
namespace kilnsight {
namespace {

std::string bounds_in_words(Bounds bounds) {
  const bool has_most = bounds.most < std::numeric_limits<int>::max();
  if (bounds.exclusive && has_most) return fmt::format("above {} and below {}", bounds.least, bounds.most);
  if (bounds.exclusive) return fmt::format("above {}", bounds.least);
  if (has_most) return fmt::format("from {} to {}", bounds.least, bounds.most);
  return fmt::format("at least {}", bounds.least);
}

}  // namespace

YamlValue YamlValue::number(double value) { return scalar(fmt::format("{}", value)); }

YamlValue YamlValue::numbers(std::span<const double> values) {
  YamlValue list{.kind = Kind::list};
  for (const double value : values) list.items.push_back(number(value));
  return list;
}

std::vector<double> YamlValue::as_numbers(std::size_t count, Bounds bounds) const {
  std::vector<double> values;
  for (const YamlValue& item : as_list()) values.push_back(item.as_number(bounds));
  if (count > 0 && values.size() != count) refuse(fmt::format("expected a list of {} numbers", count));
  return values;
}

bool YamlValue::is_auto() const { return kind == Kind::scalar && lower_case(text) == "auto"; }

bool YamlValue::as_flag() const {
  const std::string word = lower_case(as_text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(fmt::format("expected true or false, not {}", in_quotes(text)));
}

int YamlValue::as_integer(Bounds bounds) const {
  const double value = as_number(bounds);
  if (value != std::floor(value)) refuse(fmt::format("expected a whole number, not {}", in_quotes(text)));
  if (std::abs(value) > std::numeric_limits<int>::max()) refuse(fmt::format("{} is too large", in_quotes(text)));
  if (text.ends_with(".000")) refuse(fmt::format("{} is ambiguous; write it without a point", in_quotes(text)));
  return static_cast<int>(value);
}

double YamlValue::as_number(Bounds bounds) const {
  std::string_view digits = as_text();
  if (digits.empty()) refuse("a number is missing");
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const std::optional<double> number = plain_number(digits);
  if (!number) {
    const char* hint = text.find(',') != std::string::npos ? "; write decimals with a point, and no commas" : "";
    refuse(fmt::format("expected a number, not {}{}", in_quotes(text), hint));
  }
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9') {
    refuse(fmt::format("{} could be octal; write it without the leading zero", in_quotes(text)));
  }
  const double value = *number;
  const bool on_bound = value == bounds.least || value == bounds.most;
  if (value < bounds.least || value > bounds.most || (bounds.exclusive && on_bound)) {
    refuse(fmt::format("must be {}, not {}", bounds_in_words(bounds), in_quotes(text)));
  }
  return value;
}

const std::string& YamlValue::as_text() const {
  if (kind == Kind::list || kind == Kind::map) {
    refuse(fmt::format("expected one value, not {}; put text that holds [, {{ or : in 'single quotes'",
                       kind == Kind::list ? "a list" : "keys"));
  }
  return text;
}

std::size_t YamlValue::as_choice(const Names& names) const {
  const auto found = std::ranges::find(names, lower_case(as_text()), lower_case);
  if (found == names.end()) {
    refuse(fmt::format("{} is not one of {}; did you mean '{}'?", in_quotes(text), fmt::join(names, ", "),
                       nearest_name(text, names)));
  }
  return found - names.begin();
}

std::vector<YamlValue> YamlValue::as_list() const {
  if (kind == Kind::map) refuse("expected a list, such as [a, b]");
  return kind == Kind::scalar ? std::vector{*this} : items;
}

const std::vector<YamlValue>& YamlValue::as_map() const {
  if (kind == Kind::list) refuse("expected lines of 'key: value', not a list");
  if (kind == Kind::scalar) {
    refuse(fmt::format("expected lines of 'key: value', with a space after the colon, not {}", in_quotes(text)));
  }
  return items;
}

void YamlValue::refuse(const std::string& why) const {
  throw InputError(fmt::format("{}: {}{}{}", place, path, path.empty() ? "" : ": ", why));
}

}  // namespace kilnsight
