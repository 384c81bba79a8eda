#include "kilnsight/features/frame_integrity.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "generator/tile.hpp"

namespace kilnsight::features {
namespace {

cv::Mat photograph(int seed, bool on_belt = false) {
  return generator::generate_tile({.seed = seed, .size = {320, 256}, .on_belt = on_belt}).image;
}

cv::Mat through_jpeg(const cv::Mat& frame, int quality) {
  std::vector<uchar> bytes;
  cv::imencode(".jpg", frame, bytes, {cv::IMWRITE_JPEG_QUALITY, quality});
  return cv::imdecode(bytes, cv::IMREAD_UNCHANGED);
}

FrameIntegrity integrity_of(const cv::Mat& frame) { return check_integrity(frame, {{}, frame.size()}); }

std::string lines_of(const std::optional<LineRun>& run) {
  return run ? (run->columns ? "columns " : "rows ") + std::to_string(run->lines.start) + "-" +
                   std::to_string(run->lines.end)
             : "none";
}

std::string staleness(const cv::Mat& frame, const cv::Mat& earlier) {
  const auto stale = stale_lines(integrity_of(frame).digest, integrity_of(earlier).digest);
  return !stale ? "none" : stale->most ? "most" : lines_of(stale->run);
}

// A tile whose belt is darker than the camera can see.
cv::Mat on_clipped_belt(int seed) {
  cv::Mat frame;
  photograph(seed, true).convertTo(frame, -1, 1.4, -90);
  return frame;
}

TEST(FrameIntegrity, FindsAnyRunOfBlankLines) {
  cv::RNG random(1);
  for (int seed = 0; seed < 40; ++seed) {
    cv::Mat frame = photograph(seed);
    if (seed % 3 == 0) frame.convertTo(frame, CV_16U, 257);
    const int first = seed % 5 == 0 ? 0 : random.uniform(1, 250);
    const int end = std::min(256, first + 1 + random.uniform(0, 1 << seed % 8));
    frame.rowRange(first, end) = cv::Scalar::all(seed % 4 == 0 ? (frame.depth() == CV_8U ? 255 : 65535) : 0);
    const std::string lines = std::to_string(first) + "-" + std::to_string(end);
    EXPECT_EQ(lines_of(integrity_of(frame).blank), "rows " + lines);
    EXPECT_EQ(lines_of(integrity_of(frame.t()).blank), "columns " + lines);
  }
}

TEST(FrameIntegrity, FindsBlackRowsAfterCompressionOrDemosaicing) {
  cv::Mat frame = photograph(1);
  frame.rowRange(85, 93) = 0;
  EXPECT_TRUE(integrity_of(through_jpeg(frame, 85)).blank);
  cv::extractChannel(frame, frame, 1);
  cv::cvtColor(frame, frame, cv::COLOR_BayerRGGB2BGR);
  EXPECT_TRUE(integrity_of(frame).blank);
}

TEST(FrameIntegrity, ClippedBackgroundIsNoFaultButBlackRowsAcrossItsPartAre) {
  for (int seed = 0; seed < 20; ++seed) {
    cv::Mat frame = on_clipped_belt(seed);
    ASSERT_EQ(cv::norm(frame.row(0)), 0);
    EXPECT_EQ(lines_of(integrity_of(frame).blank), "none") << seed;
    EXPECT_EQ(lines_of(integrity_of(frame).repeated), "none") << seed;
    frame.rowRange(100, 104) = 0;
    EXPECT_EQ(lines_of(integrity_of(frame).blank), "rows 100-104") << seed;
  }
}

TEST(FrameIntegrity, FindsLinesCopiedFromElsewhere) {
  for (const auto& [from, to, count] : {std::array{40, 72, 32}, {10, 200, 1}, {100, 104, 4}, {0, 171, 85}}) {
    cv::Mat frame = photograph(from);
    frame.rowRange(from, from + count).copyTo(frame.rowRange(to, to + count));
    const std::string lines = std::to_string(to) + "-" + std::to_string(to + count);
    EXPECT_EQ(lines_of(integrity_of(frame).repeated), "rows " + lines);
    EXPECT_EQ(lines_of(integrity_of(frame.t()).repeated), "columns " + lines);
  }
  cv::Mat smeared = photograph(1);
  cv::repeat(smeared.row(199).clone(), 56, 1).copyTo(smeared.rowRange(200, 256));
  EXPECT_TRUE(integrity_of(smeared).repeated);
}

TEST(FrameIntegrity, APrintThatRepeatsAndACoarseJpegAreWhole) {
  cv::Mat print;
  cv::repeat(photograph(1)(cv::Rect(0, 0, 32, 32)), 8, 10, print);
  cv::Mat noise(print.size(), CV_8UC3);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 3);
  for (const cv::Mat& frame :
       {cv::Mat(print + noise), through_jpeg(photograph(2), 20), through_jpeg(photograph(3, true), 40)}) {
    EXPECT_EQ(lines_of(integrity_of(frame).blank), "none");
    EXPECT_EQ(lines_of(integrity_of(frame).repeated), "none");
  }
}

TEST(FrameIntegrity, TellsWhatIsLeftFromAnEarlierFrame) {
  const cv::Mat earlier = photograph(1);
  cv::Mat torn = photograph(2);
  EXPECT_EQ(staleness(torn, earlier), "none");
  earlier.rowRange(160, 256).copyTo(torn.rowRange(160, 256));
  EXPECT_EQ(staleness(torn, earlier), "rows 160-256");
  EXPECT_EQ(staleness(torn.t(), earlier.t()), "columns 160-256");
  EXPECT_NE(staleness(through_jpeg(torn, 95), through_jpeg(earlier, 95)), "none");

  const auto stamped = [&](const std::string& counter) {
    cv::Mat frame = earlier.clone();
    cv::putText(frame, counter, {4, 16}, cv::FONT_HERSHEY_PLAIN, 1, {255, 255, 255});
    return frame;
  };
  EXPECT_EQ(staleness(stamped("0017"), stamped("0018")), "most");
  EXPECT_EQ(staleness(through_jpeg(stamped("0017"), 50), through_jpeg(stamped("0018"), 50)), "most");
}

TEST(FrameIntegrity, ACaptionOrAStillBackgroundIsNotStale) {
  const auto captioned = [](int seed) {
    cv::Mat frame = photograph(seed);
    frame.rowRange(0, 20) = 0;
    cv::putText(frame, "LINE 2 CAMERA 1", {4, 16}, cv::FONT_HERSHEY_PLAIN, 1, {255, 255, 255});
    return frame;
  };
  EXPECT_EQ(staleness(captioned(1), captioned(2)), "none");

  const cv::Rect part(60, 50, 200, 150);
  const auto on_still_belt = [&](int seed) {
    cv::Mat frame = photograph(9);
    photograph(seed)(part).copyTo(frame(part));
    return check_integrity(frame, part).digest;
  };
  EXPECT_FALSE(stale_lines(on_still_belt(1), on_still_belt(2)));
}

}  // namespace
}  // namespace kilnsight::features
