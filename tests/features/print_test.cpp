#include "kilnsight/features/print.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "every_target.hpp"
#include "generator/tile.hpp"

namespace kilnsight::features::print_test {
namespace {

struct Shot {
  cv::Mat frame;
  Capture capture;
  Corners corners;

  explicit Shot(cv::Mat pixels)
      : frame(std::move(pixels)),
        capture(measure_capture(frame, true)),
        corners(gauge_part(frame, capture).value().corners) {}
};

cv::Mat printed(int face, int seed, generator::PrintFault fault = generator::PrintFault::none) {
  return generator::generate_tile(
             {.seed = seed, .size = {320, 320}, .glaze = generator::Glaze::ivory, .face = face, .print_fault = fault})
      .image;
}

Face face_from(const Shot& tile) {
  FaceAverage average(tile.corners, 1, tile.frame.channels());
  average.add(tile.frame, tile.capture.outline, Warp::between(tile.corners, average.first_corners(), {}), {1, 1, 1});
  return {average.planes(), average.first_corners(), average.shown()};
}

Registration registered(const Shot& tile, const Face& face) {
  const cv::Mat1f thumbnail = print_thumbnail(face.luma(), face.corners());
  return register_face(
      tile.frame, tile.corners, face,
      match_thumbnail(print_thumbnail(tile.frame, tile.corners), {&thumbnail, 1}, Shifts::any).front());
}

cv::Mat without_print(const Shot& tile, const Face& face) {
  return remove_print(tile.frame, tile.capture, face, registered(tile, face));
}

/// Of the middle of a frame, less its shading, in grey levels of 8 bits.
double detail_of(const cv::Mat& frame) {
  cv::Mat levels;
  frame(cv::Rect(50, 50, 220, 220)).convertTo(levels, CV_32F, frame.depth() == CV_8U ? 1 : 1.0 / 257);
  cv::Mat shading;
  cv::GaussianBlur(levels, shading, {}, 4);
  return cv::norm(levels, shading) / std::sqrt(levels.total() * levels.channels());
}

TEST(Print, ATileFindsItsFaceAndItsTurn) {
  std::vector<cv::Mat1f> faces;
  for (int face = 0; face < 8; ++face) {
    const Shot tile(printed(face, 1));
    faces.push_back(print_thumbnail(tile.frame, tile.corners));
  }
  cv::Mat frame = printed(5, 1);
  for (int turn = 0; turn < 4; ++turn, cv::rotate(frame.clone(), frame, cv::ROTATE_90_CLOCKWISE)) {
    const std::vector<CoarseMatch> matches = match_thumbnail(print_thumbnail(frame, Shot(frame).corners), faces);
    EXPECT_EQ(std::pair(matches[0].face, matches[0].turn), std::pair(5, turn));
    EXPECT_GT(matches[0].likeness, 0.9);
    EXPECT_LT(matches[1].likeness, 0.4);
  }
}

TEST(Print, AlignmentUndoesAKnownPerspectiveToAFractionOfAPixel) {
  const Shot first(printed(2, 1));
  const Face face = face_from(first);
  const Warp truth = Warp::between(first.corners, face.corners(), {});
  const cv::Matx33d moved(1.01, 0.02, -6, -0.015, 0.99, 5, 4e-5, -3e-5, 1);
  cv::Mat frame;
  cv::warpPerspective(first.frame, frame, moved, first.frame.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  Shot tile(frame);
  // As if the print lay off centre.
  for (cv::Point2f& corner : tile.corners) corner += cv::Point2f(3, -2);
  const Registration found = registered(tile, face);
  for (const cv::Point2d point : {cv::Point2d(60, 60), {250, 70}, {160, 160}, {70, 255}, {260, 260}}) {
    const cv::Vec3d seen = moved * cv::Vec3d(point.x - 0.5, point.y - 0.5, 1);
    EXPECT_LT(cv::norm(found.warp({seen[0] / seen[2] + 0.5, seen[1] / seen[2] + 0.5}) - truth(point)), 0.2);
  }
  EXPECT_NEAR(found.offset, std::hypot(3, 2), 0.7);
  EXPECT_NEAR(found.strength, 1, 0.05);
}

TEST(Print, VeinsVanishAndACrackStaysInEveryKindOfFrame) {
  const auto as = [](cv::Mat frame, int type) {
    if (CV_MAT_CN(type) == 1) cv::cvtColor(frame, frame, cv::COLOR_BGR2GRAY);
    frame.convertTo(frame, type, CV_MAT_DEPTH(type) == CV_8U ? 1 : 257);
    return frame;
  };
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
    const Face face = face_from(Shot(as(printed(3, 1), type)));
    cv::Mat cracked = printed(3, 2);
    cracked(cv::Rect(100, 40, 100, 2)) *= 0.75;
    const Shot tile(as(cracked, type));
    const cv::Mat expected = without_print(tile, face);
    EXPECT_GT(detail_of(tile.frame), 4);
    EXPECT_LT(detail_of(expected), 2.2) << type;
    const double depth = 1 - cv::mean(expected({100, 40, 100, 2}))[0] / cv::mean(expected({100, 44, 100, 2}))[0];
    EXPECT_NEAR(depth, 0.22, 0.05) << type;
    on_every_target([&] {
      EXPECT_LE(cv::norm(without_print(tile, face), expected, cv::NORM_INF), expected.depth() == CV_8U ? 1 : 16)
          << type;
    });
  }
}

TEST(Print, ADefectOfOneTileStaysOutOfItsFace) {
  const Shot first(printed(4, 1));
  const Face guide = face_from(first);
  FaceAverage average(first.corners, 1, 3);
  for (int seed = 1; seed <= 4; ++seed) {
    const Shot tile(printed(4, seed));
    const Warp warp = registered(tile, guide).warp;
    if (seed == 2) cv::circle(tile.frame, {160, 160}, 12, cv::Scalar::all(20), cv::FILLED);
    average.add(tile.frame, tile.capture.outline, warp, {1, 1, 1});
  }
  const Face face(average.planes(), average.first_corners(), average.shown());
  EXPECT_LT(detail_of(without_print(Shot(printed(4, 9)), face)), 2);
}

TEST(Print, AFaceIsPicturedAsTheTileLies) {
  const Face face = face_from(Shot(printed(1, 1)));
  cv::Mat frame;
  cv::rotate(printed(1, 1), frame, cv::ROTATE_90_CLOCKWISE);
  const Shot tile(frame);
  const cv::Mat picture = face.picture(registered(tile, face).turn, 200);
  const Corners whole{cv::Point2f(0, 0), cv::Point2f(picture.cols, 0), cv::Point2f(picture.cols, picture.rows),
                      cv::Point2f(0, picture.rows)};
  EXPECT_GT(print_thumbnail(picture, whole).dot(print_thumbnail(tile.frame, tile.corners)), 0.9);
  EXPECT_LT(cv::norm(cv::mean(picture) - cv::Scalar(tile.capture.histogram.mean * 255)), 4);
}

TEST(Print, AFaceWithImpossibleCornersIsRefused) {
  const cv::Mat1b planes(60, 40, 128);
  const Corners corners{cv::Point2f(2, 2), {38, 2}, {38, 38}, {2, 38}};
  EXPECT_NO_THROW(Face(planes, corners, {}));
  EXPECT_THROW(Face(planes.rowRange(0, 59), corners, {}), std::invalid_argument);
  EXPECT_THROW(Face(planes, {cv::Point2f(2, 2), {1e9, 2}, {38, 38}, {2, 38}}, {}), std::invalid_argument);
}

}  // namespace
}  // namespace kilnsight::features::print_test
