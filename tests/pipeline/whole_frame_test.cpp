#include <tbb/task_group.h>

#include <opencv2/imgproc.hpp>

#include "checks/frame_sizes.hpp"
#include "generator/tile.hpp"
#include "input_support.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"

namespace kilnsight::input_test {
namespace {

const fs::path kStored = fs::path(KILNSIGHT_SOURCE_DIR) / "tests/pipeline/data";

// The oldest format, which must get every check that needs no training.
Inspector stored_inspector(const std::vector<std::string>& assignments = {}) {
  return {Model::load(kStored / "format-1.ksm"), {.assignments = assignments}};
}

cv::Mat sound_tile(int seed = 9001) { return generator::generate_tile({.seed = seed}).image; }

TEST(WholeFrame, LostAndRepeatedRowsAreShotAgain) {
  const Inspector inspector = stored_inspector();
  ASSERT_EQ(inspector.inspect(sound_tile()).route, Route::accept);
  cv::Mat lost = sound_tile();
  lost.rowRange(100, 108) = 0;
  cv::Mat repeated = sound_tile();
  repeated.rowRange(68, 100).copyTo(repeated.rowRange(100, 132));
  for (const auto& [frame, words] :
       {std::pair(lost, "rows 100 to 107 are blank"), {repeated, "rows 100 to 131 are copied"}}) {
    const Record record = inspector.inspect(frame);
    EXPECT_EQ(record.route, Route::resample);
    EXPECT_EQ(record.reason, Reason::damaged_frame);
    EXPECT_THAT(record.detail, HasSubstr(words));
  }
}

TEST(WholeFrame, AnotherSizeNeedsTheWholePartAtItsUsualSize) {
  cv::Mat doubled;
  cv::resize(sound_tile(), doubled, {}, 2, 2, cv::INTER_CUBIC);
  const Record record = stored_inspector().inspect(doubled);
  EXPECT_EQ(record.reason, Reason::damaged_frame);
  EXPECT_THAT(record.detail, HasSubstr("512 x 512 pixels; training allows 256 x 256"));
  EXPECT_NE(stored_inspector({"checks.frame_size=off"}).inspect(doubled).reason, Reason::damaged_frame);
  EXPECT_EQ(stored_inspector().inspect(sound_tile().rowRange(4, 252)).route, Route::accept);
}

TEST(FrameSizes, CamerasGiveExactSizesAndCutOutsARange) {
  std::vector<cv::Size> cameras(20, {640, 480});
  cameras.resize(40, {640, 100});
  cameras.emplace_back(640, 240);
  const FrameSizes exact = FrameSizes::fit(cameras);
  for (const cv::Size size : {cv::Size(640, 480), {480, 640}, {640, 100}}) EXPECT_TRUE(exact.fits(size)) << size;
  for (const cv::Size size : {cv::Size(640, 479), {640, 240}, {1280, 960}}) EXPECT_FALSE(exact.fits(size)) << size;

  std::vector<cv::Size> cut_outs;
  for (int height = 1240; height < 1280; ++height) cut_outs.emplace_back(500, height);
  const FrameSizes ranged = FrameSizes::fit(cut_outs);
  EXPECT_TRUE(ranged.fits({500, 1290}));
  EXPECT_FALSE(ranged.fits({500, 945}));
  EXPECT_FALSE(ranged.fits({490, 1260}));
}

TEST(Views, OneFrameOrOneSurfaceCountsOnce) {
  const Inspector inspector = stored_inspector({"parts.views=2"});
  const auto verdict = [&](const Inspector& by, const cv::Mat& second) {
    return by.decide("p", std::vector{by.analyse(sound_tile(), "top"), by.analyse(second, "side")});
  };
  cv::Mat noise(256, 256, CV_8UC3);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 2);
  const cv::Mat second_shot = sound_tile() + noise;

  EXPECT_EQ(verdict(inspector, sound_tile(9002)).route, Route::accept);
  EXPECT_EQ(verdict(inspector, sound_tile()).detail, "1 of 2 views: 'side' shows the same as 'top'");
  EXPECT_EQ(verdict(inspector, second_shot).reason, Reason::missing_view);
  const Inspector averaging = stored_inspector({"parts.views=2", "parts.combine=mean"});
  EXPECT_EQ(verdict(averaging, second_shot).route, Route::accept);
  EXPECT_EQ(verdict(averaging, sound_tile()).reason, Reason::missing_view);
}

TEST(StoredModels, NameTheChecksThatTheyLack) {
  EXPECT_THAT(Model::load(kStored / "format-1.ksm").cautions(),
              ElementsAre(AllOf(HasSubstr("outline"), HasSubstr("train it again")), HasSubstr("colour histogram"),
                          HasSubstr("size or shade"), HasSubstr("coarser resolutions")));
  EXPECT_THAT(Model::load(kStored / "format-2.ksm").cautions(),
              testing::ElementsAre(HasSubstr("size or shade"), HasSubstr("coarser resolutions")));
}

TEST(RecipeInCode, IsCheckedLikeAFile) {
  const auto why_not = [](const Recipe& recipe) { return refusal([&] { train({{"good"}}, recipe); }); };
  EXPECT_THAT(why_not({.routing = {.confident_defect = Route::accept}}), HasSubstr("routing.confident_defect"));
  EXPECT_THAT(why_not({.routing = {.automatic_above = std::nan("")}}), HasSubstr("routing.automatic_above"));
  EXPECT_THAT(why_not({.routing = {.ambiguous_below = 0.9}}), HasSubstr("must not be above"));
  EXPECT_THAT(why_not({.checks = {{"brigthness", {0, 1}}}}), HasSubstr("checks.brightness"));
  EXPECT_THAT(why_not({.parts = {.views = 0}}), HasSubstr("parts.views"));
  EXPECT_THAT(why_not({.stages = {.cell = {"sheen"}}}), HasSubstr("stages.cell"));
}

TEST(HostProgram, ThatCancelsItsOwnTasksStillGetsVerdicts) {
  const Inspector inspector = stored_inspector();
  const std::vector<Part> parts(3, {"p", {{kStored / "generated-crack.jpg", "p"}}});
  const Record expected = inspect_part(inspector, parts.front()).record;
  std::vector<std::optional<double>> scores;
  tbb::task_group host;
  host.run_and_wait([&] {
    host.cancel();
    scores.push_back(inspect_part(inspector, parts.front()).record.score);
    inspect_parts(inspector, parts, [&](const InspectedPart& each) { scores.push_back(each.record.score); });
  });
  EXPECT_EQ(scores, std::vector(4, expected.score));
}

}  // namespace
}  // namespace kilnsight::input_test
