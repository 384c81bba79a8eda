#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

using Names = std::vector<std::string>;

/// The names of an enum's values as recipes and records spell them, in the enum's order: `names_of(Route{})`.
const Names& names_of(Route);
const Names& names_of(Reason);
const Names& names_of(Conclusion);
const Names& names_of(Bayer);
const Names& names_of(Level);
const Names& names_of(ClassifierKind);
const Names& names_of(Combine);
const Names& names_of(fuzzy::Scaling);
const Names& names_of(fuzzy::Method);
const Names& names_of(fuzzy::Start);
const Names& names_of(fuzzy::Conjunction);
const Names& names_of(fuzzy::Shape);

template <class Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
const std::string& name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view name) {
  const Names& names = names_of(Enum{});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

/// The one of `valid` that is the fewest edits from `name`; empty if there is none.
std::string nearest_name(std::string_view name, const Names& valid);

/// With A to Z in lower case.
std::string lower_case(std::string_view text);

/// Text that is safe on one line of a terminal or log: control characters, marks that reorder text, and bytes that are
/// not UTF-8 become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// A user's word or value for a message: printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace kilnsight
