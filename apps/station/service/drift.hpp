#pragma once

#include <deque>
#include <map>

#include "checks/changes.hpp"

namespace kilnsight::station {

/// What the checks measured in the last few frames. One odd part changes nothing.
class Drift {
 public:
  Drift(Baseline baseline, int window) : baseline_(std::move(baseline)), window_(window) {}

  void add(const Evidence& evidence);

  /// How the medians differ from training, and which checks fail most of the time.
  std::vector<Change> changes() const;

 private:
  Baseline baseline_;
  std::size_t window_;
  std::map<std::string, std::deque<Measurement>> recent_;
};

}  // namespace kilnsight::station
