#include "detect/cell_groups.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "detect/strokes.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kMostGroups = 400;

// The groups of marked cells that are no more than a cell apart.
std::vector<Cells> touching_cells(const cv::Mat& marked) {
  cv::Mat reached;
  cv::dilate(marked, reached, cv::Mat::ones(2, 2, CV_8U));
  cv::Mat1i labels;
  std::vector<Cells> groups(cv::connectedComponents(reached, labels) - 1);
  Cells cells;
  cv::findNonZero(marked, cells);
  for (const cv::Point cell : cells) groups[labels(cell) - 1].push_back(cell);
  return groups;
}

// A soft maximum: the strongest cell's score, and more for each cell that comes close to it.
CellGroup pool_group(Cells cells, const cv::Mat1f& scores, double softness) {
  std::ranges::stable_sort(cells, std::greater(), [&](cv::Point cell) { return scores(cell); });
  const double peak = scores(cells.front());
  double sum = 0;
  for (const cv::Point cell : cells) sum += std::exp((scores(cell) - peak) / softness);
  return {std::move(cells), peak + softness * std::log(sum)};
}

// Keeps the strongest groups. The next becomes the rest, so that no stronger evidence is left out.
void rank_groups(std::vector<Cells> pieces, const cv::Mat1f& scores, double softness, GroupedCells& grouped) {
  grouped.groups.clear();
  for (Cells& piece : pieces) grouped.groups.push_back(pool_group(std::move(piece), scores, softness));
  std::ranges::stable_sort(grouped.groups, std::greater(), &CellGroup::score);
  if (grouped.groups.size() <= kMostGroups) return;
  if (grouped.groups[kMostGroups].score > grouped.rest.score) grouped.rest = grouped.groups[kMostGroups];
  grouped.groups.resize(kMostGroups);
}

}  // namespace

GroupedCells group_cells(const cv::Mat1f& scores, float threshold, double softness) {
  const cv::Mat1b suspicious = scores > threshold;
  GroupedCells grouped{.rest = {{{}}, threshold}};
  if (cv::countNonZero(suspicious) < static_cast<int>(scores.total())) {
    cv::minMaxLoc(scores, nullptr, &grouped.rest.score, nullptr, &grouped.rest.cells.front(), ~suspicious);
  }
  rank_groups(touching_cells(suspicious), scores, softness, grouped);

  std::vector<Cells> pieces;
  for (CellGroup& group : grouped.groups) pieces.push_back(std::move(group.cells));
  join_strokes(pieces);
  rank_groups(std::move(pieces), scores, softness, grouped);
  return grouped;
}

std::vector<Cells> compact_stretches(Cells cells) {
  // A thin diagonal line fills this little of its box at a length of about 100 cells.
  constexpr std::size_t kLeastFill = 35;
  const cv::Rect box = cv::boundingRect(cells);
  if (std::cmp_less_equal(box.area(), kLeastFill * cells.size())) return {std::move(cells)};
  const auto second = std::stable_partition(cells.begin(), cells.end(), [&](cv::Point cell) {
    return box.width > box.height ? 2 * (cell.x - box.x) < box.width : 2 * (cell.y - box.y) < box.height;
  });
  std::vector<Cells> stretches = compact_stretches({cells.begin(), second});
  std::ranges::move(compact_stretches({second, cells.end()}), std::back_inserter(stretches));
  return stretches;
}

}  // namespace kilnsight
