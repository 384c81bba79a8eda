#include "checks/frame_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

cv::Size short_side_first(cv::Size size) {
  return {std::min(size.width, size.height), std::max(size.width, size.height)};
}

cv::Range side_range(const std::vector<int>& sides) {
  constexpr double kWidestMargin = 1.3;
  const double least = fuzzy::quantile(sides, 0.02);
  const double most = fuzzy::quantile(sides, 0.98);
  const double margin = std::min(most / std::max(least, 1.0), kWidestMargin);
  return {cvFloor(least / margin), cvCeil(most * margin)};
}

std::string side_in_words(int least, int most) {
  return least == most ? std::to_string(least) : fmt::format("{}-{}", least, most);
}

}  // namespace

FrameSizes FrameSizes::fit(std::span<const cv::Size> trained) {
  std::map<std::pair<int, int>, std::size_t> counts;
  std::vector<int> short_sides;
  std::vector<int> long_sides;
  for (const cv::Size size : trained) {
    const cv::Size sides = short_side_first(size);
    ++counts[{short_sides.emplace_back(sides.width), long_sides.emplace_back(sides.height)}];
  }
  FrameSizes exact;
  std::size_t of_usual_size = 0;
  for (const auto& [sides, count] : counts) {
    if (count < std::max<std::size_t>(3, trained.size() / 10)) continue;
    exact.ranges.push_back({{sides.first, sides.second}, {sides.first, sides.second}});
    of_usual_size += count;
  }
  if (10 * of_usual_size >= 9 * trained.size()) return exact;
  const cv::Range shorter = side_range(short_sides);
  const cv::Range longer = side_range(long_sides);
  return {{Range{{shorter.start, longer.start}, {shorter.end, longer.end}}}};
}

bool FrameSizes::fits(cv::Size frame) const {
  const cv::Size sides = short_side_first(frame);
  return ranges.empty() || std::ranges::any_of(ranges, [&](const Range& range) {
           return sides.width >= range.least.width && sides.width <= range.most.width &&
                  sides.height >= range.least.height && sides.height <= range.most.height;
         });
}

std::string FrameSizes::in_words() const {
  std::string words;
  for (const auto& [least, most] : ranges) {
    words += (words.empty() ? "" : " or ") + side_in_words(least.width, most.width) + " x " +
             side_in_words(least.height, most.height);
  }
  return words;
}

}  // namespace kilnsight
