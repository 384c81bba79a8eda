#include "checks/changes.hpp"

#include <fmt/core.h>

#include "base/wording.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

struct Watch {
  std::string_view check;
  bool of_capture;
  /// Training images from one afternoon vary less than a healthy line does. So a change lies beyond the usual values by
  /// this much, or by this share of them if `relative`.
  double margin;
  bool relative;
  /// For a fall and for a rise, with {} for its size; null where it does no harm.
  const char* lower;
  const char* higher;
};

constexpr Watch kWatches[] = {
    {"brightness", true, 0.05, true, "the image is {} darker", "the image is {} brighter"},
    {"uneven_light", true, 0.03, false, nullptr, "the light is more uneven, by {} of the brightness"},
    {"focus", true, 0.1, true, "the focus is {} softer", nullptr},
    {"redness", true, 0.015, false, "the colour has a green cast of {}", "the colour has a red cast of {}"},
    {"blueness", true, 0.015, false, "the colour has a yellow cast of {}", "the colour has a blue cast of {}"},
    {"grain", false, 0.15, true, "the grain is {} weaker", "the grain is {} stronger"},
    {"novelty", false, 0.3, true, nullptr, "the texture as a whole is {} farther from the training images than usual"},
};

}  // namespace

UsualValues UsualValues::of(const std::vector<double>& values) {
  return {fuzzy::quantile(values, 0.05), fuzzy::quantile(values, 0.5), fuzzy::quantile(values, 0.95)};
}

std::pair<double, double> unchanged_range(const Baseline& baseline, const std::string& check) {
  const Watch* watch = std::ranges::find(kWatches, check, &Watch::check);
  const auto usual = baseline.find(check);
  if (watch == std::end(kWatches) || usual == baseline.end()) return {-HUGE_VAL, HUGE_VAL};
  const auto [low, median, high] = usual->second;
  return {watch->lower == nullptr ? -HUGE_VAL
          : watch->relative       ? low / (1 + watch->margin)
                                  : low - watch->margin,
          watch->higher == nullptr ? HUGE_VAL
          : watch->relative        ? high * (1 + watch->margin)
                                   : high + watch->margin};
}

std::vector<Change> find_changes(const Baseline& baseline, std::span<const Measurement> measurements) {
  std::vector<Change> changes;
  for (const auto& [check, value, failed] : measurements) {
    const auto [least, most] = unchanged_range(baseline, check);
    if (!(value < least || value > most)) continue;
    const Watch& watch = *std::ranges::find(kWatches, check, &Watch::check);
    const double usual = baseline.at(check).median;
    const double size = std::abs(value - usual) / (watch.relative ? std::max(usual, 1e-3) : 1);
    changes.push_back({watch.of_capture,
                       fmt::format(fmt::runtime(value < least ? watch.lower : watch.higher), wording::percent(size))});
  }
  return changes;
}

}  // namespace kilnsight
