#include "generator/tile.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "generator/sample_set.hpp"

namespace kilnsight::generator {
namespace {

TEST(GeneratedTile, DependsOnlyOnItsOptions) {
  const TileOptions options{.seed = 5, .size = {96, 64}, .glaze = Glaze::marble, .defects = {Defect::crack}};
  TileOptions other = options;
  ++other.seed;
  EXPECT_EQ(cv::norm(generate_tile(options).image, generate_tile(options).image), 0);
  EXPECT_GT(cv::norm(generate_tile(options).image, generate_tile(other).image), 0);
}

TEST(GeneratedTile, EveryDefectShowsWhereItsMaskSays) {
  for (int seed = 0; seed < 12; ++seed) {
    TileOptions options{.seed = seed, .size = {64 + 16 * seed, 128}, .on_belt = seed % 2 == 0};
    const Tile good = generate_tile(options);
    EXPECT_EQ(cv::countNonZero(good.mask), 0);
    for (const Defect defect : kDefects) {
      SCOPED_TRACE(defect_name(defect) + " " + std::to_string(seed));
      options.defects = {defect};
      const Tile bad = generate_tile(options);
      cv::Mat near;
      cv::dilate(bad.mask, near, cv::Mat(), {-1, -1}, 5);
      EXPECT_GT(cv::norm(good.image, bad.image, cv::NORM_INF, bad.mask), 20);
      EXPECT_LT(cv::norm(good.image, bad.image, cv::NORM_INF, ~near), 10);
    }
  }
}

TEST(GeneratedTile, LiesWholeOnTheBeltOrFillsTheFrame) {
  for (const cv::Size size : {cv::Size(128, 128), {640, 64}, {64, 640}}) {
    const auto bright_area = [&](bool on_belt) {
      cv::Mat green;
      cv::extractChannel(generate_tile({.size = size, .on_belt = on_belt}).image, green, 1);
      return cv::Mat(green > 80);
    };
    const cv::Rect tile = cv::boundingRect(bright_area(true));
    EXPECT_EQ(tile & cv::Rect(1, 1, size.width - 2, size.height - 2), tile);
    EXPECT_GT(tile.area(), size.area() / 2);
    EXPECT_EQ(cv::countNonZero(bright_area(false)), size.area());
  }
}

TEST(GeneratedTile, RefusesATinySize) { EXPECT_THROW(generate_tile({.size = {63, 200}}), std::invalid_argument); }

TEST(SampleSet, IsTheCommittedOne) {
  size_t total_bytes = 0;
  for (const SampleFile& file : sample_set()) {
    if (*file.path.begin() == "printed") continue;
    const cv::Mat fresh = cv::imdecode(std::vector<uint8_t>(file.bytes.begin(), file.bytes.end()), cv::IMREAD_COLOR);
    const cv::Mat committed = cv::imread(KILNSIGHT_SOURCE_DIR "/samples/tiles" / file.path);
    ASSERT_EQ(committed.size(), fresh.size()) << file.path;
    // Another CPU may round a few pixels the other way.
    EXPECT_LT(cv::norm(fresh, committed, cv::NORM_L1) / fresh.total(), 0.5) << file.path;
    total_bytes += file.bytes.size();
  }
  EXPECT_LT(total_bytes, 3'000'000);
}

}  // namespace
}  // namespace kilnsight::generator
