#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

using Names = std::vector<std::string>;

enum class TrainingStage;

/// The names of an enum's values as recipes and records spell them, in the enum's order: `names_of(Route{})`.
const Names& names_of(Route);
const Names& names_of(Reason);
const Names& names_of(Conclusion);
const Names& names_of(TrainingStage);
const Names& names_of(Bayer);
const Names& names_of(Level);
const Names& names_of(ClassifierKind);
const Names& names_of(Combine);
const Names& names_of(Unit);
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

}  // namespace kilnsight
