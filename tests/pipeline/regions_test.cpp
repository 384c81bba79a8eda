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
  EXPECT_EQ(group_cells(scores).groups.size(), 3U);
}

TEST(Regions, AFleckAheadOfAScratchDrawsInNoOthers) {
  cv::Mat1f scores(120, 120, -10);
  cv::line(scores, {10, 10}, {50, 10}, 8);
  scores(10, 72) = scores(100, 20) = 8;
  EXPECT_EQ(group_cells(scores).groups.size(), 2U);
}

TEST(Regions, TwoScratchesThatCrossAreTwo) {
  cv::Mat1f scores(120, 120, -10);
  cv::line(scores, {10, 20}, {110, 100}, 8, 2);
  cv::line(scores, {10, 100}, {110, 20}, 8, 2);
  const GroupedCells grouped = group_cells(scores);
  ASSERT_EQ(grouped.groups.size(), 2U);
  EXPECT_GE(cv::boundingRect(grouped.groups[1].cells).width, 100);
  EXPECT_EQ(grouped.groups[0].cells.size() + grouped.groups[1].cells.size(), cv::countNonZero(scores > 0));
}

TEST(Regions, AWebOfThreeIsCutAtItsCrossings) {
  cv::Mat1f scores(140, 140, -10);
  cv::line(scores, {5, 60}, {135, 80}, 8, 2);
  cv::line(scores, {30, 10}, {50, 130}, 8, 2);
  cv::line(scores, {110, 10}, {90, 130}, 8, 2);
  EXPECT_EQ(group_cells(scores).groups.size(), 7U);
}

TEST(Regions, AWiderFaultOfEqualStrengthScoresHigher) {
  cv::Mat1f scores(40, 40, -10);
  scores(2, 2) = 1;
  scores(cv::Rect(20, 20, 6, 6)) = 1;
  const GroupedCells grouped = group_cells(scores);
  ASSERT_EQ(grouped.groups.size(), 2U);
  EXPECT_EQ(grouped.groups[0].cells.size(), 36U);
  EXPECT_GT(grouped.groups[0].score, grouped.groups[1].score + 1);
  EXPECT_EQ(grouped.rest.score, -10);
}

TEST(Regions, EvidencePastTheLimitOfGroupsStillCounts) {
  cv::Mat1f pair(4, 4, -10);
  pair(0, 0) = 5;
  EXPECT_EQ(group_cells(cv::repeat(pair, 25, 25)).rest.score, 5);
}

TEST(Regions, MeasuresTheDefectAndNotItsCells) {
  cv::Mat1b frame(80, 120, 200);
  frame(cv::Rect(19, 34, 70, 3)) = 120;
  std::vector<cv::Point> cells;
  for (int x = 2; x < 12; ++x) cells.emplace_back(x, 4);
  Finding finding;
  measure_defect(frame, {}, cells, finding);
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
  measure_defect(frame, {}, cells, finding);
  EXPECT_NEAR(finding.length, 30, 1e-3);
  EXPECT_NEAR(finding.area, 600, 100);
}

}  // namespace
}  // namespace kilnsight
