#include "station/service/drift.hpp"

#include <fmt/core.h>

#include "checks/check.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight::station {

void Drift::add(const Evidence& evidence) {
  for (const Measurement& measurement : evidence.measurements) {
    std::deque<Measurement>& recent = recent_[measurement.check];
    recent.push_back(measurement);
    if (recent.size() > window_) recent.pop_front();
  }
}

std::vector<Change> Drift::changes() const {
  std::vector<Change> changes;
  std::vector<double> values(window_);
  for (const Check& check : all_checks()) {
    const auto recent = recent_.find(check.name);
    if (recent == recent_.end() || recent->second.size() < window_) continue;
    std::ranges::transform(recent->second, values.begin(), &Measurement::value);
    const Measurement median{check.name, fuzzy::quantile(values, 0.5)};
    if (const std::vector<Change> found = find_changes(baseline_, {&median, 1}); !found.empty()) {
      changes.push_back(found.front());
    } else if (2 * std::ranges::count(recent->second, true, &Measurement::failed) > std::ssize(values)) {
      changes.push_back(
          {check.stage == Check::Stage::capture, fmt::format("most frames fail the check {}", check.name)});
    }
  }
  return changes;
}

}  // namespace kilnsight::station
