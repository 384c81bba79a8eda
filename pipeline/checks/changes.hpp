#pragma once

#include <map>
#include <span>

#include "kilnsight/pipeline/evidence.hpp"

// How frames differ from those of training, in words, well before a check fails.
namespace kilnsight {

/// The 5th, 50th and 95th percentiles of a check's values on sound training frames.
struct UsualValues {
  double low = 0;
  double median = 0;
  double high = 0;

  /// There must be a value.
  static UsualValues of(const std::vector<double>& values);
};

/// By the check's name.
using Baseline = std::map<std::string, UsualValues>;

struct Change {
  /// Whether it points to the lamps and the lens, and not to the product.
  bool of_capture = false;
  /// Such as "the image is 12% darker".
  std::string words;
};

/// The values of a check that count as no change. Any do where it is not watched, or training did not measure it.
std::pair<double, double> unchanged_range(const Baseline& baseline, const std::string& check);

std::vector<Change> find_changes(const Baseline& baseline, std::span<const Measurement> measurements);

/// Possibilistic c-means' membership, with m = 1.5: one half where a surface's novelty is at its limit.
inline double typicality_at(double novelty, double limit) { return 1 / (1 + std::pow(novelty / limit, 4)); }

}  // namespace kilnsight
