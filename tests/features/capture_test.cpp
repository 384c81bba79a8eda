#include "kilnsight/features/capture.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace kilnsight::features {
namespace {

cv::Mat1b grainy_frame(cv::Size size, int level) {
  cv::Mat1b frame(size);
  cv::RNG(1).fill(frame, cv::RNG::NORMAL, level, 4);
  return frame;
}

std::vector<cv::Point2f> lay_tile(cv::Mat1b& frame, const cv::RotatedRect& tile, int level) {
  std::vector<cv::Point2f> corners(4);
  tile.points(corners.data());
  cv::Mat1b mask(frame.size(), 0);
  cv::fillConvexPoly(mask, std::vector<cv::Point>(corners.begin(), corners.end()), 255);
  grainy_frame(frame.size(), level).copyTo(frame, mask);
  return corners;
}

double farthest_corner(const Outline& outline, const std::vector<cv::Point2f>& corners) {
  double farthest = 0;
  for (const cv::Point2f corner : corners)
    farthest = std::max(farthest, std::abs(cv::pointPolygonTest(outline.corners, corner, true)));
  return farthest;
}

TEST(Capture, KeepsThePoseAndTheTrueSizeEvenWithACornerGone) {
  cv::RNG random(3);
  for (int round = 0; round < 8; ++round) {
    const cv::RotatedRect tile({random.uniform(340.0F, 360.0F), 350}, {480, 400}, random.uniform(-20.0F, 20.0F));
    cv::Mat1b frame = grainy_frame({700, 700}, 20);
    const auto corners = lay_tile(frame, tile, 170);
    cv::circle(frame, corners.at(round % 4), 25, 20, cv::FILLED);
    const cv::RotatedRect pose = find_outline(frame).pose;
    EXPECT_LT(cv::norm(pose.center - tile.center), 1.5);
    EXPECT_NEAR(pose.angle, tile.angle, 0.2);
    // Filling a polygon paints its edge pixels too.
    EXPECT_NEAR(pose.size.width, 481, 1.5);
    EXPECT_NEAR(pose.size.height, 401, 1.5);
  }
}

TEST(Capture, FindsATurnedTileLighterOrDarkerThanItsBelt) {
  cv::RNG random(5);
  for (int round = 0; round < 8; ++round) {
    const bool dark_belt = round % 2 == 0;
    cv::Mat1b frame = grainy_frame({700, 600}, dark_belt ? 20 : 220);
    const cv::Point2f centre(random.uniform(330.0F, 370.0F), random.uniform(280.0F, 320.0F));
    const auto corners = lay_tile(frame, {centre, {500, 420}, random.uniform(-8.0F, 8.0F)}, dark_belt ? 170 : 70);

    const Capture capture = measure_capture(frame, true);
    ASSERT_TRUE(capture.outline.on_background);
    EXPECT_FALSE(capture.outline.cut);
    EXPECT_LT(farthest_corner(capture.outline, corners), 5);
    EXPECT_NEAR(capture.exposure.brightness * 255, dark_belt ? 170 : 70, 2);
  }
}

TEST(Capture, RestoresABrokenCorner) {
  cv::Mat1b frame = grainy_frame({700, 600}, 20);
  const auto corners = lay_tile(frame, {{350, 300}, {500, 420}, 3}, 170);
  cv::circle(frame, corners[1], 60, 20, cv::FILLED);
  EXPECT_LT(farthest_corner(measure_capture(frame, true).outline, corners), 5);
}

TEST(Capture, TheHistogramIsTheShareOfEachColourWhateverTheExposure) {
  cv::Mat3b frame(200, 400, cv::Vec3b(150, 160, 170));
  frame(cv::Rect(0, 0, 40, 40)) = cv::Vec3b(15, 16, 17);
  frame(cv::Rect(100, 100, 80, 50)) = cv::Vec3b(220, 160, 150);
  for (const double exposure : {1.0, 0.5}) {
    const ColourHistogram histogram = measure_capture(frame * exposure, false).histogram;
    const auto share = [&](std::string_view words) {
      return histogram.shares.at(std::ranges::find(kColourBins, words, &ColourBin::words) - kColourBins.begin());
    };
    EXPECT_NEAR(share("far darker"), 0.02, 0.001);
    EXPECT_NEAR(share("much bluer"), 0.05, 0.001);
    EXPECT_EQ(share("much yellower") + share("brighter"), 0);
  }
}

TEST(Capture, FollowsARoundPart) {
  cv::Mat1b frame = grainy_frame({500, 500}, 20);
  cv::circle(frame, {250, 250}, 200, 170, cv::FILLED);
  EXPECT_NEAR(cv::contourArea(measure_capture(frame, true).outline.corners) / (CV_PI * 200 * 200), 0.98, 0.02);
}

TEST(Capture, SeesAPartRunOutOfTheFrame) {
  cv::Mat1b frame = grainy_frame({700, 600}, 20);
  lay_tile(frame, {{200, 300}, {500, 420}, 2}, 170);
  EXPECT_TRUE(measure_capture(frame, true).outline.cut);
}

TEST(Capture, TakesSurfaceAsItIsEvenUnderASpotlight) {
  cv::Mat1b frame = grainy_frame({400, 300}, 60);
  EXPECT_FALSE(measure_capture(frame, true).outline.on_background);
  frame.forEach([](std::uint8_t& pixel, const int* at) {
    pixel += 150 * std::exp(-std::pow(std::hypot(at[0] - 150, at[1] - 200) / 110, 2));
  });
  EXPECT_FALSE(measure_capture(frame, true).outline.on_background);
}

TEST(Capture, MeasuresSaturationAndMotionBlur) {
  cv::Mat1b frame = grainy_frame({400, 400}, 120);
  cv::Mat smeared;
  cv::blur(frame, smeared, {9, 1});
  EXPECT_LT(measure_capture(smeared, false).exposure.focus, 0.6 * measure_capture(frame, false).exposure.focus);
  frame.rowRange(0, 100) = 255;
  EXPECT_NEAR(measure_capture(frame, false).exposure.saturated, 0.25, 0.02);
}

}  // namespace
}  // namespace kilnsight::features
