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

FrameSizes::FrameSizes(std::span<const cv::Size> trained) {
  std::map<std::pair<int, int>, std::size_t> counts;
  std::vector<int> short_sides;
  std::vector<int> long_sides;
  for (const cv::Size size : trained) {
    const cv::Size sides = short_side_first(size);
    ++counts[{short_sides.emplace_back(sides.width), long_sides.emplace_back(sides.height)}];
  }
  std::size_t of_usual_size = 0;
  for (const auto& [sides, count] : counts) {
    if (count < std::max<std::size_t>(3, trained.size() / 10)) continue;
    ranges_.push_back({{sides.first, sides.second}, {sides.first, sides.second}});
    of_usual_size += count;
  }
  if (10 * of_usual_size >= 9 * trained.size()) return;
  const cv::Range shorter = side_range(short_sides);
  const cv::Range longer = side_range(long_sides);
  ranges_ = {{{shorter.start, longer.start}, {shorter.end, longer.end}}};
}

std::optional<std::string> FrameSizes::check(cv::Size frame) const {
  const cv::Size sides = short_side_first(frame);
  std::vector<std::string> allowed;
  for (const auto& [least, most] : ranges_) {
    if (sides.width >= least.width && sides.width <= most.width && sides.height >= least.height &&
        sides.height <= most.height) {
      return std::nullopt;
    }
    allowed.push_back(side_in_words(least.width, most.width) + " x " + side_in_words(least.height, most.height));
  }
  if (allowed.empty()) return std::nullopt;
  return fmt::format("the frame is {} x {} pixels; training allows {} (see capture.frame_size)", frame.width,
                     frame.height, fmt::join(allowed, " or "));
}

}  // namespace kilnsight
