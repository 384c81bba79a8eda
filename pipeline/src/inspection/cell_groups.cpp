#include "inspection/cell_groups.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "tune.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kMostGroups = 200;

void pool_group(CellGroup& group, const cv::Mat1f& scores) {
  const double softness = TUNE(POOLT, 0.8);
  std::ranges::stable_sort(group.cells, std::greater(), [&](cv::Point cell) { return scores(cell); });
  const double peak = scores(group.cells.front());
  double sum = 0;
  for (const cv::Point cell : group.cells) sum += std::exp((scores(cell) - peak) / softness);
  group.score = peak + softness * std::log(sum);
}

// A long, thin group, by its two ends.
struct Stroke {
  std::array<cv::Point2f, 2> ends;
  float length = 0;
  bool thin = false;

  explicit Stroke(const CellGroup& group) {
    const auto farthest = [&](cv::Point from) {
      return std::ranges::max(group.cells, {}, [&](cv::Point cell) { return (cell - from).ddot(cell - from); });
    };
    const cv::Point one = farthest(group.cells.front());
    ends = {one, farthest(one)};
    length = static_cast<float>(cv::norm(ends[1] - ends[0])) + 1;
    const float breadth = static_cast<float>(group.cells.size()) / length;
    thin = length >= 5 && breadth <= std::min(4.0F, length / 3);
  }

  // Whether `other` lies a little way ahead of one of this stroke's ends, and runs the same way.
  bool continued_by(const Stroke& other) const {
    if (!thin || other.length > length || (!other.thin && other.length > 4.5F)) return false;
    const cv::Point2f direction = (ends[1] - ends[0]) / (length - 1);
    if (other.thin && std::abs(direction.dot(other.ends[1] - other.ends[0])) < 0.85F * (other.length - 1)) return false;
    return std::ranges::any_of(other.ends, [&](cv::Point2f end) {
      const float beyond_last = direction.dot(end - ends[1]);
      const float gap = std::max(beyond_last, direction.dot(ends[0] - end));
      const double aside = std::abs(direction.cross(end - ends[beyond_last > -1 ? 1 : 0]));
      return gap > -1 && gap < std::min(static_cast<float>(TUNE(GAP, 20)), 1.5F * length) && aside < 1.5 + 0.3 * gap;
    });
  }
};

// A faint or dashed scratch shows in pieces.
void join_strokes(std::vector<CellGroup>& groups) {
  std::vector<Stroke> strokes(groups.begin(), groups.end());
  for (std::size_t k = 0; k < groups.size(); ++k) {
    for (std::size_t other = 0; other < groups.size() && !groups[k].cells.empty(); ++other) {
      if (other == k || groups[other].cells.empty() || !strokes[k].continued_by(strokes[other])) continue;
      groups[k].cells.insert(groups[k].cells.end(), groups[other].cells.begin(), groups[other].cells.end());
      groups[other].cells.clear();
      strokes[k] = Stroke(groups[k]);
      other = -1;
    }
  }
  std::erase_if(groups, [](const CellGroup& group) { return group.cells.empty(); });
}

void rank_groups(std::vector<CellGroup>& groups, const cv::Mat1f& scores) {
  for (CellGroup& group : groups) pool_group(group, scores);
  std::ranges::stable_sort(groups, std::greater(), &CellGroup::score);
}

}  // namespace

GroupedCells group_cells(const cv::Mat1f& scores) {
  const cv::Mat1b suspicious = scores > TUNE(LEVEL, -2);
  cv::Mat reached;
  cv::dilate(suspicious, reached, cv::Mat::ones(2, 2, CV_8U));
  cv::Mat1i labels;
  GroupedCells grouped{std::vector<CellGroup>(cv::connectedComponents(reached, labels) - 1), {{{}}, -1e3}};
  for (int y = 0; y < scores.rows; ++y) {
    for (int x = 0; x < scores.cols; ++x) {
      if (suspicious(y, x) != 0) {
        grouped.groups[labels(y, x) - 1].cells.emplace_back(x, y);
      } else if (scores(y, x) > grouped.rest.score) {
        grouped.rest = {{{x, y}}, scores(y, x)};
      }
    }
  }
  rank_groups(grouped.groups, scores);
  if (grouped.groups.size() > kMostGroups) {
    grouped.rest = grouped.groups[kMostGroups];
    grouped.groups.resize(kMostGroups);
  }
  join_strokes(grouped.groups);
  rank_groups(grouped.groups, scores);
  return grouped;
}

}  // namespace kilnsight
