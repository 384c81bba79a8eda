#include "report/records/defect_tally.hpp"

#include <algorithm>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

void DefectTally::add(std::string_view cause, std::optional<cv::Point2d> place) {
  ++causes_[std::string(cause)];
  const auto cell = [](double share) { return std::clamp(static_cast<int>(share * kMapSide), 0, kMapSide - 1); };
  if (place) ++map_.at(cell(place->y)).at(cell(place->x));
}

void DefectTally::add(const Record& record) {
  constexpr std::array kByRegion{Reason::good, Reason::defect, Reason::borderline, Reason::ambiguous, Reason::rule};
  const Region* strongest = record.regions.empty() ? nullptr : &record.regions.front();
  if (record.route == Route::resample || (record.route == Route::accept && !(strongest && strongest->tolerated)))
    return;
  if (!strongest) return add(name_of(record.reason), std::nullopt);
  add(std::ranges::count(kByRegion, record.reason) > 0 ? strongest->class_name : name_of(record.reason),
      cv::Point2d(strongest->position.across, strongest->position.down));
}

std::vector<std::pair<std::string, std::size_t>> DefectTally::pareto() const {
  std::vector<std::pair<std::string, std::size_t>> sorted(causes_.begin(), causes_.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, std::size_t>::second);
  return sorted;
}

}  // namespace kilnsight
