#pragma once

#include <deque>
#include <optional>
#include <span>

#include "kilnsight/pipeline/model.hpp"

namespace kilnsight::station {

/// Where the median of a run of frames should lie, going by the good training images.
struct Baseline {
  double darkest = 0;
  double brightest = 1;
  double least_typical = 0;
};

Baseline baseline_of(std::span<const HeldOut> training);

/// The median of the last few values. One odd part does not move it.
class RunningMedian {
 public:
  explicit RunningMedian(int window) : window_(window) {}

  void add(double value);
  void clear() { values_.clear(); }
  /// Unset until the window is full.
  std::optional<double> value() const;

 private:
  std::size_t window_;
  std::deque<double> values_;
};

}  // namespace kilnsight::station
