#include "detect/cell_groups.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "detect/strokes.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kMostGroups = 400;
constexpr double kSuspicious = -2;

// A soft maximum: the strongest cell's score, and more for each cell that comes close to it.
CellGroup pool_group(Cells cells, const cv::Mat1f& scores) {
  std::ranges::stable_sort(cells, std::greater(), [&](cv::Point cell) { return scores(cell); });
  const double peak = scores(cells.front());
  double sum = 0;
  for (const cv::Point cell : cells) sum += std::exp(scores(cell) - peak);
  return {std::move(cells), peak + std::log(sum)};
}

// Keeps the strongest groups. The next becomes the rest, so that no stronger evidence is left out.
void rank_groups(std::vector<Cells> pieces, const cv::Mat1f& scores, GroupedCells& grouped) {
  grouped.groups.clear();
  for (Cells& piece : pieces) grouped.groups.push_back(pool_group(std::move(piece), scores));
  std::ranges::stable_sort(grouped.groups, std::greater(), &CellGroup::score);
  if (grouped.groups.size() <= kMostGroups) return;
  if (grouped.groups[kMostGroups].score > grouped.rest.score) grouped.rest = grouped.groups[kMostGroups];
  grouped.groups.resize(kMostGroups);
}

}  // namespace

GroupedCells group_cells(const cv::Mat1f& scores) {
  const cv::Mat1b suspicious = scores > kSuspicious;
  GroupedCells grouped{.rest = {{{}}, kSuspicious}};
  if (cv::countNonZero(suspicious) < static_cast<int>(scores.total())) {
    cv::minMaxLoc(scores, nullptr, &grouped.rest.score, nullptr, &grouped.rest.cells.front(), ~suspicious);
  }
  rank_groups(touching_cells(suspicious), scores, grouped);

  std::vector<Cells> pieces;
  for (const CellGroup& group : grouped.groups)
    std::ranges::move(split_at_crossings(group.cells), std::back_inserter(pieces));
  join_strokes(pieces);
  cut_webs(pieces, scores.size());
  rank_groups(std::move(pieces), scores, grouped);
  return grouped;
}

}  // namespace kilnsight
