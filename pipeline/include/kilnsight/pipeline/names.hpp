#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

using Names = std::vector<std::string>;

enum class TrainingStage;

// How recipes and records spell each enum's values, in the enum's order. Any other enum gets names from such a function
// in its own namespace.
inline Names spellings(Route) { return {"accept", "review", "resample", "reject"}; }
inline Names spellings(Reason) {
  return {"good",         "defect",         "borderline",    "ambiguous", "rule",
          "unfamiliar",   "unreadable",     "no_part",       "exposure",  "blur",
          "missing_view", "repeated_frame", "damaged_frame", "size",      "shade"};
}
inline Names spellings(Conclusion) { return {"tolerate", "grade", "review", "reject"}; }
inline Names spellings(TrainingStage) {
  return {"reading", "sampling", "mining", "fitting", "calibrating", "downloading"};
}
inline Names spellings(Bayer) { return {"none", "rggb", "bggr", "grbg", "gbrg"}; }
inline Names spellings(Level) { return {"cell", "image"}; }
inline Names spellings(ClassifierKind) { return {"prototypes", "neighbours"}; }
inline Names spellings(Combine) { return {"worst", "mean"}; }
inline Names spellings(Unit) { return {"auto", "px", "mm"}; }
inline Names spellings(fuzzy::Scaling) { return {"zscore", "minmax", "none"}; }
inline Names spellings(fuzzy::Method) { return {"fcm", "afc", "pcm"}; }
inline Names spellings(fuzzy::Start) { return {"kmeans", "random"}; }
inline Names spellings(fuzzy::Conjunction) { return {"min", "product"}; }
inline Names spellings(fuzzy::Shape) { return {"triangle", "trapezoid", "gaussian"}; }

template <class Enum>
concept NamedEnum = requires(Enum value) {
  spellings(value);
};

/// All of an enum's names: `names_of(Route{})`.
template <NamedEnum Enum>
const Names& names_of(Enum value) {
  static const Names names = spellings(value);
  return names;
}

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
