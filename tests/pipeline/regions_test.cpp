#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "detect/cell_groups.hpp"
#include "detect/defect_size.hpp"

namespace kilnsight {
namespace {

TEST(Regions, ADashedScratchIsOneAndAParallelOneAnother) {
  cv::Mat1f scores(120, 120, -10);
  for (int first = 10; first < 100; first += 20) cv::line(scores, {first, first / 2}, {first + 12, first / 2 + 6}, 8);
  cv::line(scores, {10, 20}, {100, 65}, 8);
  scores(110, 5) = 9;
  EXPECT_EQ(group_cells(scores, -2).groups.size(), 3U);
}

TEST(Regions, AFleckAheadOfAScratchDrawsInNoOthers) {
  cv::Mat1f scores(120, 120, -10);
  cv::line(scores, {10, 10}, {50, 10}, 8);
  scores(10, 72) = scores(100, 20) = 8;
  EXPECT_EQ(group_cells(scores, -2).groups.size(), 2U);
}

TEST(Regions, OnlyALongSlantedCrackIsCutIntoStretches) {
  const auto stretches_of = [](cv::Point end) {
    cv::Mat1b crack(400, 400, std::uint8_t{0});
    cv::line(crack, {0, 0}, end, 255, 2);
    std::vector<cv::Point> cells;
    cv::findNonZero(crack, cells);
    std::size_t kept = 0;
    const auto stretches = compact_stretches(cells);
    for (const auto& stretch : stretches) kept += stretch.size();
    EXPECT_EQ(kept, cells.size());
    return stretches.size();
  };
  EXPECT_EQ(stretches_of({399, 10}), 1U);
  EXPECT_EQ(stretches_of({60, 60}), 1U);
  EXPECT_EQ(stretches_of({399, 399}), 4U);
}

TEST(Regions, AWiderFaultOfEqualStrengthScoresHigher) {
  cv::Mat1f scores(40, 40, -10);
  scores(2, 2) = 1;
  scores(cv::Rect(20, 20, 6, 6)) = 1;
  const GroupedCells grouped = group_cells(scores, -2);
  ASSERT_EQ(grouped.groups.size(), 2U);
  EXPECT_EQ(grouped.groups[0].cells.size(), 36U);
  EXPECT_GT(grouped.groups[0].score, grouped.groups[1].score + 1);
  EXPECT_EQ(grouped.rest.score, -10);
}

TEST(Regions, EvidencePastTheLimitOfGroupsStillCounts) {
  cv::Mat1f pair(4, 4, -10);
  pair(0, 0) = 5;
  EXPECT_EQ(group_cells(cv::repeat(pair, 25, 25), -2).rest.score, 5);
}

TEST(Regions, MeasuresTheDefectAndNotItsCells) {
  cv::Mat1b frame(80, 120, 200);
  frame(cv::Rect(19, 34, 70, 3)) = 120;
  std::vector<cv::Point> cells;
  for (int x = 2; x < 12; ++x) cells.emplace_back(x, 4);
  Finding finding;
  measure_defect(frame, features::part_spans({}, frame.size()), cells, {8, 8}, 1, finding);
  EXPECT_NEAR(finding.area, 210, 1e-3);
  EXPECT_NEAR(finding.length, 70, 1e-3);
  EXPECT_NEAR(finding.breadth, 3, 1e-3);
  EXPECT_NEAR(finding.contrast, 0.4, 1e-3);
}

TEST(Regions, BareBodyBesideABlackNotchIsMeasuredToo) {
  cv::Mat3b frame(80, 80, cv::Vec3b(160, 180, 140));
  // As bright as the glaze, but brown.
  frame(cv::Rect(26, 26, 30, 20)) = cv::Vec3b(120, 155, 200);
  frame(cv::Rect(34, 32, 8, 8)) = cv::Vec3b(10, 10, 10);
  std::vector<cv::Point> cells(12);
  for (int k = 0; k < 12; ++k) cells[k] = {3 + k % 4, 3 + k / 4};
  Finding finding;
  measure_defect(frame, features::part_spans({}, frame.size()), cells, {8, 8}, 1, finding);
  EXPECT_NEAR(finding.length, 30, 1e-3);
  EXPECT_NEAR(finding.area, 600, 100);
}

}  // namespace
}  // namespace kilnsight
