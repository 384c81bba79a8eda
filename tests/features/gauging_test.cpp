#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "kilnsight/features/shade.hpp"
#include "kilnsight/features/size.hpp"

namespace kilnsight::features::gauging_test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

const cv::Size kGaugedFrame(400, 320);

/// A tile whose sides have these lengths, bowed outwards and sheared, by the exact distance of each pixel to its edge.
struct DrawnTile {
  cv::Size2d size{240, 200};
  double degrees = 0;
  double top_bow = 0;
  double shear = 0;

  cv::Mat1b on(const cv::Mat1b& belt) const {
    const cv::Point2d across(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    cv::Mat1f scene(belt.size());
    for (int k = 0; k < static_cast<int>(scene.total()); ++k) {
      const auto [row, column] = std::div(k, scene.cols);
      const cv::Point2d from_centre(column - 200.3, row - 160.7);
      const double y = across.cross(from_centre);
      const double x = across.dot(from_centre) - shear * y;
      const double top = size.height / 2 + top_bow * (1 - std::pow(2 * x / size.width, 2));
      const double cover = std::clamp(size.width / 2 - std::abs(x) + 0.5, 0.0, 1.0) *
                           std::clamp(std::min(top + y, size.height / 2 - y) + 0.5, 0.0, 1.0);
      scene(k) = static_cast<float>(std::lerp<double>(belt(k), 170, cover));
    }
    cv::GaussianBlur(scene, scene, {}, 0.8);
    return scene;
  }
};

const cv::Mat1b kPlainBelt(kGaugedFrame, 25);

std::optional<Gauging> gauged(const cv::Mat& frame) { return gauge_part(frame, measure_capture(frame, true)); }

TEST(Size, SidesAreFoundToATenthOfAPixelAtAnyTurn) {
  cv::RNG random(1);
  for (int round = 0; round < 8; ++round) {
    const DrawnTile tile{{random.uniform(200.0, 240.0), random.uniform(150.0, 190.0)}, random.uniform(-20.0, 20.0)};
    const PartSize size = gauged(tile.on(kPlainBelt)).value().size;
    const auto [width, height] = tile.size;
    EXPECT_THAT(size.sides, Pointwise(DoubleNear(0.1), {width, height, width, height})) << tile.degrees;
    EXPECT_THAT(size.straightness, Each(DoubleNear(0, 0.1)));
    EXPECT_THAT(size.rectangularity, Each(DoubleNear(0, 0.15)));
    EXPECT_NEAR(size.length(), width, 0.1);
    EXPECT_NEAR(size.width(), height, 0.1);
  }
}

TEST(Size, ABowAndAShearHaveTheirOwnSideAndSign) {
  EXPECT_THAT(gauged(DrawnTile{.degrees = 2, .top_bow = -1.5}.on(kPlainBelt))->size.straightness,
              Pointwise(DoubleNear(0.15), {-1.45, 0.0, 0.0, 0.0}));
  // The bottom slides to the right, so the top left corner is acute.
  EXPECT_THAT(gauged(DrawnTile{.degrees = 2, .shear = 0.01}.on(kPlainBelt))->size.rectangularity,
              Pointwise(DoubleNear(0.15), {-2.4, 2.0, -2.4, 2.0}));
}

TEST(Size, AChipChangesNoSide) {
  cv::Mat1b frame = DrawnTile{.degrees = 1}.on(kPlainBelt);
  cv::circle(frame, {81, 59}, 18, 25, cv::FILLED);
  EXPECT_THAT(gauged(frame).value().size.sides, Pointwise(DoubleNear(0.15), {240.0, 200.0, 240.0, 200.0}));
}

TEST(Size, RailsAndBeltsAreNoPartOfTheTile) {
  for (const int belts : {70, 170, 240}) {
    cv::Mat1b line = kPlainBelt.clone();
    line.rowRange(20, 52) = line.rowRange(272, 300) = 200;
    line.rowRange(110, 126) = line.rowRange(190, 206) = belts;
    for (const cv::Mat1b& frame : {DrawnTile{.degrees = 1}.on(line), cv::Mat1b(DrawnTile{.degrees = 1}.on(line).t())}) {
      const std::optional<Gauging> gauging = gauged(frame);
      ASSERT_TRUE(gauging) << belts;
      EXPECT_NEAR(gauging->size.length(), 240, 0.2) << belts;
      EXPECT_NEAR(gauging->size.width(), 200, 0.2) << belts;
    }
  }
}

TEST(Size, OnlyAWholeRectangleIsGauged) {
  cv::Mat1b plate = kPlainBelt.clone();
  cv::circle(plate, {200, 160}, 120, 170, cv::FILLED);
  EXPECT_FALSE(gauged(plate));
  EXPECT_FALSE(gauged(DrawnTile{{240, 400}}.on(kPlainBelt)));
  EXPECT_FALSE(gauged(kPlainBelt));
}

TEST(Shade, LabHasThePublishedValuesOfSrgb) {
  EXPECT_LT(cv::norm(to_lab({0, 0, 1}) - Lab(53.24, 80.09, 67.20)), 0.05);
  EXPECT_LT(cv::norm(to_lab({1, 0, 0}) - Lab(32.30, 79.19, -107.86)), 0.05);
  EXPECT_LT(cv::norm(to_lab({0.5, 0.5, 0.5}) - Lab(53.39, 0, 0)), 0.01);
  EXPECT_LT(cv::norm(to_lab({0.02, 0.02, 0.02}) - Lab(1.398, 0, 0)), 0.01);
}

TEST(Shade, CmcAgreesWithAnotherImplementationAndWithAHandSum) {
  // The example in the documentation of the Python package colour-science.
  EXPECT_NEAR(cmc_difference({100, 21.57210357, 272.2281935}, {100, 426.67945353, 72.39590835}, 2), 172.70477, 1e-4);
  EXPECT_NEAR(cmc_difference({50, 0, 0}, {52, 0, 0}), 2 / (1.5 * 2.04875 / 1.8825), 1e-9);
}

TEST(Lighting, GainsAndTheFlatFieldMultiplyAndClippedStaysClipped) {
  cv::Mat3b frame(40, 60, cv::Vec3b(100, 100, 100));
  frame(0, 0) = {255, 255, 255};
  const cv::Mat3f field = (cv::Mat3f(1, 2) << cv::Vec3f::all(0.5F), cv::Vec3f::all(1.5F));
  const cv::Mat3b lit = correct_lighting(frame, {1, 1.2F, 2}, field);
  EXPECT_EQ(lit(20, 2), cv::Vec3b(50, 60, 100));
  EXPECT_EQ(lit(20, 58), cv::Vec3b(150, 180, 255));
  EXPECT_EQ(lit(0, 0), cv::Vec3b(255, 255, 255));
  EXPECT_EQ(correct_lighting(cv::Mat1w(8, 8, 20000), {2, 2, 2}, {}).at<std::uint16_t>(3, 3), 40000);
}

}  // namespace
}  // namespace kilnsight::features::gauging_test
