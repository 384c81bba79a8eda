#include "report/records/route_counts.hpp"

#include <fmt/format.h>

#include "base/wording.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {

void RouteCounts::add(const Record& record) {
  ++counts_[{record.route, record.reason}];
  const Names box = box_of(record);
  if (record.route == Route::accept && !box.empty()) ++boxes_[fmt::to_string(fmt::join(box, ", "))];
}

std::size_t RouteCounts::total() const {
  std::size_t sum = 0;
  for (const auto& [key, count] : counts_) sum += count;
  return sum;
}

std::size_t RouteCounts::of(Route route) const {
  std::size_t sum = 0;
  for (const auto& [key, count] : counts_) sum += key.first == route ? count : 0;
  return sum;
}

std::string RouteCounts::reasons(Route route) const {
  std::vector<std::string> items;
  for (const auto& [key, count] : counts_) {
    if (key.first == route) items.push_back(fmt::format("{} {}", count, name_of(key.second)));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

std::string RouteCounts::in_words() const {
  std::string words = fmt::format("{}: {} accept, {} review, {} resample", wording::counted(total(), "part"),
                                  of(Route::accept), of(Route::review), of(Route::resample));
  if (of(Route::reject) > 0) words += fmt::format(", {} reject", of(Route::reject));
  return words;
}

}  // namespace kilnsight
