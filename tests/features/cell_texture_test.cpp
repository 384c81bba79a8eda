#include "kilnsight/features/descriptor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "descriptors/texture/cell_gauge.hpp"

namespace kilnsight::features {
namespace {

const Descriptor& full_texture() {
  static const auto descriptor = texture_descriptor(texture_stage_names(), true);
  return *descriptor;
}

// One row for each cell.
cv::Mat1f all_cell_features(const cv::Mat& frame, bool find_part = false) {
  const auto map = full_texture().map(frame, measure_capture(frame, find_part));
  const cv::Size grid = map->inside.size();
  cv::Mat1f features(grid.area(), full_texture().stride);
  for (int row = 0; row < grid.height; ++row) map->describe(row, {0, grid.width}, features[row * grid.width]);
  return features.colRange(0, full_texture().size());
}

cv::Mat1f feature_plane(const cv::Mat& frame, const std::string& name, bool find_part = false) {
  const auto& features = full_texture().features;
  const auto column = static_cast<int>(std::ranges::find(features, name, &Feature::name) - features.begin());
  return all_cell_features(frame, find_part).col(column).clone().reshape(1, cv::divUp(frame.rows, 8));
}

cv::Point strongest_cell(const cv::Mat1f& plane) {
  cv::Point cell;
  cv::minMaxLoc(plane, nullptr, nullptr, nullptr, &cell);
  return cell;
}

cv::Mat noisy_surface(cv::Size size, int type = CV_8U) {
  cv::Mat frame(size, type);
  cv::RNG(3).fill(frame, cv::RNG::NORMAL, cv::Scalar::all(100), cv::Scalar::all(3));
  return frame;
}

TEST(CellTexture, IsFiniteAtAnySizeAndOnFlatFrames) {
  for (const cv::Size size : {cv::Size(16, 16), cv::Size(17, 131), cv::Size(515, 23), cv::Size(1030, 70)}) {
    EXPECT_TRUE(cv::checkRange(all_cell_features(noisy_surface(size, CV_8UC3)))) << size;
    EXPECT_TRUE(cv::checkRange(all_cell_features(cv::Mat::zeros(size, CV_16U)))) << size;
  }
}

TEST(CellTexture, DoesNotDependOnExposureDepthOrRowStride) {
  const cv::Mat frame = noisy_surface({120, 90})(cv::Rect(3, 2, 100, 80));
  cv::Mat deep;
  frame.convertTo(deep, CV_16U, 500);
  EXPECT_LT(cv::norm(all_cell_features(frame), all_cell_features(deep), cv::NORM_INF), 0.05);
  EXPECT_EQ(cv::norm(all_cell_features(frame), all_cell_features(frame.clone()), cv::NORM_INF), 0);
}

TEST(CellTexture, ShowsNoSeamBetweenBlocks) {
  cv::Mat repeated;
  cv::repeat(noisy_surface({8, 8}), 20, 140, repeated);
  for (const char* name : {"roughness_1", "dark_crease_1", "slope_x_2"}) {
    const cv::Mat inner = feature_plane(repeated, name)(cv::Rect(2, 2, 136, 16));
    EXPECT_LT(cv::norm(inner, cv::NORM_INF), 0.002) << name;
  }
}

// Only the cells near the part are measured, so what lies beyond them must not matter.
TEST(CellTexture, IsThatOfTheWholeFrameThoughThePartIsSmall) {
  const cv::Mat frame = noisy_surface({803, 701}, CV_8UC3);
  const Capture capture{.outline = {.corners = {{330, 300}, {510, 310}, {500, 440}, {320, 430}}, .on_background = true},
                        .exposure = {.brightness = 0.4}};
  const MeasureSet set = select_measures(texture_stage_names(), true);
  const auto map = full_texture().map(frame, capture);
  const std::vector<cv::Range> spans = part_spans(capture.outline, frame.size());
  const cv::Mat1s whole = CellGauge(set).measure(Surface(frame, capture, spans), {0, map->inside.rows});
  std::vector<cv::Point> cells;
  cv::findNonZero(map->inside, cells);
  ASSERT_GT(cells.size(), 300U);
  for (const auto [x, y] : cells) {
    for (int slot = 0; slot < set.size(); ++slot)
      ASSERT_NEAR(map->cheap_values(y, x)[slot], whole(y, x * set.depth + slot), 1) << set.names[slot].name;
  }
}

TEST(CellTexture, QuantilesAreThoseOfTheCells) {
  const cv::Mat frame = noisy_surface({200, 168}, CV_8UC3);
  cv::Mat1f sorted;
  cv::sort(all_cell_features(frame).colRange(0, full_texture().cheap_features), sorted, cv::SORT_EVERY_COLUMN);
  const std::vector<float> found = full_texture().map(frame, measure_capture(frame, false))->cheap_quantiles(0.75);
  EXPECT_EQ(cv::norm(cv::Mat(found).t(), sorted.row(393)), 0);
}

TEST(CellTexture, FindsAPinholeInTheLastPartialCell) {
  cv::Mat frame = noisy_surface({605, 205});
  frame(cv::Rect(601, 201, 3, 3)) = 50;
  EXPECT_EQ(strongest_cell(feature_plane(frame, "dark_spot_1")), cv::Point(75, 25));
}

TEST(CellTexture, FindsWhereGrainOfEqualStrengthBreaks) {
  cv::Mat upper, lower, frame;
  cv::repeat(noisy_surface({400, 1}).colRange(0, 200), 96, 1, upper);
  cv::repeat(noisy_surface({400, 1}).colRange(200, 400), 104, 1, lower);
  cv::vconcat(upper, lower, frame);
  EXPECT_NEAR(strongest_cell(feature_plane(frame, "grain_gap_y")).y, 11.5, 0.5);
  EXPECT_NEAR(strongest_cell(feature_plane(frame.t(), "grain_gap_x")).x, 11.5, 0.5);
}

TEST(CellTexture, IgnoresTheBackground) {
  cv::Mat frame(300, 300, CV_8U, 10);
  noisy_surface({200, 200}).copyTo(frame(cv::Rect(50, 50, 200, 200)));
  cv::Mat littered = frame.clone();
  cv::circle(littered, {30, 150}, 3, 40, cv::FILLED);
  EXPECT_LT(cv::norm(feature_plane(frame, "steepest_1", true), cv::NORM_INF), 2);
  EXPECT_EQ(cv::norm(all_cell_features(frame, true), all_cell_features(littered, true), cv::NORM_INF), 0);
}

TEST(CellTexture, RefusesAnUnknownStage) { EXPECT_THROW(texture_descriptor({"ridges"}, false), std::invalid_argument); }

}  // namespace
}  // namespace kilnsight::features
