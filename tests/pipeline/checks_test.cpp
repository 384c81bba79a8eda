#include <functional>
#include <opencv2/imgproc.hpp>

#include "checks/check_set.hpp"
#include "generator/tile.hpp"
#include "input_support.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight::input_test {

class WholeParts : public InFolder {
 protected:
  using Corners = std::vector<cv::Point>;

  static cv::Mat1b on_belt(const std::vector<Corners>& pieces) {
    cv::Mat1b frame(500, 700, 20);
    cv::fillPoly(frame, pieces, 170);
    return frame;
  }

  static Corners plate(cv::Point centre) {
    Corners rim;
    cv::ellipse2Poly(centre, {180, 180}, 0, 0, 360, 2, rim);
    return rim;
  }

  struct Trained {
    bool find_part;
    CheckSet checks;
    std::vector<Evidence> held_out;
  };

  /// The checks from `count` images, the last `broken` of which are labelled so.
  Trained limits_from(int count, int broken, const std::function<cv::Mat(int)>& image) {
    Dataset dataset{{"good", "broken"}};
    for (int k = 0; k < count; ++k) {
      const std::string name = std::to_string(k) + ".png";
      dataset.examples.push_back(
          {.image = {put(name, encoded(".png", image(k)))}, .part = name, .label = k < count - broken ? kGood : 1});
    }
    ProgressMeter unwatched;
    Inventory found = take_inventory(dataset, {}, {}, unwatched);
    std::vector<CheckSample> samples;
    for (TrainingFrame& frame : found.frames) {
      frame.seen.signature = {0};
      samples.push_back({&frame.seen, static_cast<int>(samples.size()) % 5, frame.good()});
    }
    std::vector<Evidence> held_out(count, {.fault = std::nullopt});
    return {found.find_part, CheckSet::fit(samples, {}, held_out), held_out};
  }

  static Evidence checked(const Trained& trained, const cv::Mat& frame, const CheckOptions& options = {}) {
    Observation seen = observe(frame, frame, {{}, frame.size()}, {}, trained.find_part);
    seen.signature = {0};
    Evidence evidence{.fault = std::nullopt};
    trained.checks.check_capture(seen, options, evidence);
    trained.checks.check_part(seen, options, evidence);
    return evidence;
  }

  static std::string verdict(const Trained& trained, const cv::Mat& frame) {
    return checked(trained, frame).mismatch.value_or(Mismatch{"sound"}).words;
  }
};

TEST_F(WholeParts, AStraightBreakOrALoosePieceIsNoticed) {
  const Corners whole = {{100, 100}, {400, 100}, {400, 400}, {100, 400}};
  const Corners cornerless = {{260, 100}, {400, 100}, {400, 400}, {100, 400}, {100, 260}};
  const Trained limits = limits_from(14, 4, [&](int k) { return on_belt({k < 10 ? whole : cornerless}); });
  const auto with = [&](const std::vector<Corners>& pieces) { return verdict(limits, on_belt(pieces)); };
  EXPECT_EQ(with({whole}), "sound");
  EXPECT_THAT(with({cornerless}), HasSubstr("a piece may be missing"));
  EXPECT_THAT(with({{{130, 100}, {400, 100}, {400, 400}, {100, 400}}}), HasSubstr("a piece may be missing"));
  EXPECT_THAT(with({{{120, 100}, {400, 100}, {400, 400}, {120, 400}}}), HasSubstr("a piece may be missing"));
  EXPECT_THAT(with({whole, {{400, 200}, {420, 205}, {420, 235}, {400, 240}}}), HasSubstr("juts out"));
  EXPECT_THAT(with({whole, {{450, 100}, {650, 100}, {650, 300}, {450, 300}}}), HasSubstr("another piece, 4"));
  EXPECT_EQ(with({whole, {{640, 100}, {700, 100}, {700, 400}, {640, 400}}}), "sound") << "the next tile on the belt";
}

TEST_F(WholeParts, ARoundPartIsSoundUntilItLosesASegment) {
  const Trained limits = limits_from(10, 0, [](int k) { return on_belt({plate({300 + 9 * k, 250})}); });
  cv::Mat1b frame = on_belt({plate({333, 241})});
  EXPECT_EQ(verdict(limits, frame), "sound");
  frame.rowRange(0, 70) = 20;
  EXPECT_THAT(verdict(limits, frame), HasSubstr("a piece may be missing"));
}

TEST_F(WholeParts, TilesThatLieAsTheyFallAreSound) {
  const auto tile = [](int seed) { return generator::generate_tile({.seed = seed}).image; };
  const Trained limits = limits_from(10, 0, tile);
  ASSERT_TRUE(limits.checks.tolerances.contains("outline"));
  for (int seed = 100; seed < 140; ++seed) EXPECT_EQ(verdict(limits, tile(seed)), "sound") << seed;
}

TEST_F(WholeParts, WhereFramesHoldSeveralPartsAllOfTheFrameIsInspected) {
  const Corners left = {{50, 100}, {320, 100}, {320, 400}, {50, 400}};
  const Corners right = {{370, 100}, {630, 100}, {630, 400}, {370, 400}};
  EXPECT_TRUE(limits_from(10, 0, [&](int) { return on_belt({left}); }).find_part);
  EXPECT_FALSE(limits_from(10, 0, [&](int) { return on_belt({left, right}); }).find_part);
}

TEST_F(WholeParts, ABorderOrAFaintOutlineHasAllOfTheFrameInspected) {
  cv::Mat1b bordered(500, 700, 20);
  bordered(cv::Rect(70, 70, 360, 360)) = 75;
  bordered(cv::Rect(100, 100, 300, 300)) = 170;
  cv::Mat1b faint(500, 700, 150);
  faint(cv::Rect(100, 100, 300, 300)) = 170;
  for (const cv::Mat1b& frame : {bordered, faint}) {
    ASSERT_TRUE(features::measure_capture(frame, true).outline.on_background);
    EXPECT_FALSE(limits_from(10, 0, [&](int) { return frame; }).find_part);
  }
}

TEST_F(WholeParts, OneOddImageWidensNoToleranceAndIsStoppedOutOfFold) {
  const auto tile = [](int seed, bool banded) {
    cv::Mat frame = generator::generate_tile({.seed = seed, .on_belt = false}).image;
    if (banded) frame(cv::Rect(20, 100, 200, 30)) *= 0.2;
    return frame;
  };
  const Trained limits = limits_from(20, 0, [&](int k) { return cv::Mat(tile(k, k == 3) * (k == 7 ? 0.3 : 1)); });
  EXPECT_THAT(verdict(limits, tile(50, true)), HasSubstr("darker"));
  const CheckOptions by_histogram = load_recipe({.assignments = {"checks.uneven_light=off"}}).checks;
  EXPECT_THAT(checked(limits, tile(50, true), by_histogram).mismatch.value_or(Mismatch()).words, HasSubstr("darker"));
  EXPECT_EQ(checked(limits, tile(51, false) * 0.3).fault, Reason::exposure);
  for (int k = 0; k < 20; ++k) {
    EXPECT_EQ(limits.held_out[k].mismatch.has_value(), k == 3) << k;
    EXPECT_EQ(limits.held_out[k].fault == Reason::exposure, k == 7) << k;
  }
}

TEST_F(WholeParts, TheRecipeMaySetAnyTolerance) {
  const auto tile = [](int seed) { return generator::generate_tile({.seed = seed}).image; };
  const Trained limits = limits_from(10, 0, tile);
  const auto under = [&](const std::string& setting, double exposure) {
    return checked(limits, tile(20) * exposure, load_recipe({.assignments = {setting}}).checks).detail;
  };
  EXPECT_EQ(under("checks.brightness=auto", 0.8), "");
  EXPECT_THAT(under("checks.brightness=[0.6, auto]", 0.8), HasSubstr("the least allowed is 60%"));
  EXPECT_THAT(under("checks.brightness=[auto, 0.9]", 0.5), HasSubstr("brightness"));
  EXPECT_EQ(under("checks.brightness=off", 0.5), "");
  EXPECT_THAT(refusal([&] { under("checks.focus=[2, 1]", 1); }),
              HasSubstr("checks.focus: the least must not be above"));
}

TEST(Tolerances, PassNearlyAllNewValuesAndIgnoreAFarOne) {
  cv::RNG random(1);
  const Margin margin{.sides = Margin::Sides::both, .of_range = 1};
  int stopped = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<double> values(random.uniform(8, 60));
    for (double& value : values) value = random.gaussian(1);
    const Tolerance clean = fit_tolerance(values, margin);
    stopped += clean.allows(random.gaussian(1)) ? 0 : 1;
    values.push_back(1000);
    EXPECT_LT(fit_tolerance(values, margin).most, 12);
  }
  EXPECT_LE(stopped, 6);
}

TEST_F(WholeParts, ADarkerHalfIsNoticedThoughGoodPartsAreShadedALittle) {
  const auto shaded = [](int percent) {
    cv::Mat1b frame = on_belt({{{100, 100}, {400, 100}, {400, 400}, {100, 400}}});
    frame.colRange(250, frame.cols) *= 1 - percent / 100.0;
    return frame;
  };
  const Trained limits = limits_from(12, 0, shaded);
  EXPECT_EQ(verdict(limits, shaded(12)), "sound");
  EXPECT_THAT(verdict(limits, shaded(20)), HasSubstr("darker than another"));
}

TEST_F(WholeParts, APrintMayLieAnywhereButMustBeAllThatIsDark) {
  const auto printed = [](int shift, int letters = 3) {
    cv::Mat1b frame = on_belt({{{100, 100}, {400, 100}, {400, 400}, {100, 400}}});
    for (int k = 0; k < letters; ++k) cv::circle(frame, {150 + 40 * k + 7 * shift, 150 + 13 * shift}, 12, 70, 4);
    return frame;
  };
  const Trained limits = limits_from(10, 0, printed);
  cv::Mat1b blotted = printed(12);
  EXPECT_EQ(verdict(limits, blotted), "sound");
  EXPECT_EQ(verdict(limits, blotted * 0.8), "sound");
  EXPECT_THAT(verdict(limits, printed(12, 2)), HasSubstr("much darker"));
  blotted(cv::Rect(320, 130, 20, 20)) = 10;
  const std::optional<Mismatch> blot = checked(limits, blotted).mismatch;
  EXPECT_NEAR(blot.value_or(Mismatch()).area.value_or(0), 400, 80);
}

}  // namespace kilnsight::input_test
