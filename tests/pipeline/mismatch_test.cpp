#include <functional>
#include <opencv2/imgproc.hpp>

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

  /// The limits from `count` images, the last `broken` of which are labelled so.
  CaptureLimits limits_from(int count, int broken, const std::function<cv::Mat(int)>& image) {
    Dataset dataset{{"good", "broken"}};
    for (int k = 0; k < count; ++k) {
      const std::string name = std::to_string(k) + ".png";
      Example& example = dataset.examples.emplace_back();
      example.image.path = put(name, encoded(".png", image(k)));
      example.part = name;
      example.label = k < count - broken ? kGood : 1;
    }
    return take_inventory(dataset, {}, {}).limits;
  }

  static std::string verdict(const CaptureLimits& limits, const cv::Mat& frame) {
    return limits.mismatch(features::measure_capture(frame, limits.find_part)).value_or(Mismatch{"sound"}).words;
  }
};

TEST_F(WholeParts, AStraightBreakOrALoosePieceIsNoticed) {
  const Corners whole = {{100, 100}, {400, 100}, {400, 400}, {100, 400}};
  const Corners cornerless = {{260, 100}, {400, 100}, {400, 400}, {100, 400}, {100, 260}};
  const CaptureLimits limits = limits_from(14, 4, [&](int k) { return on_belt({k < 10 ? whole : cornerless}); });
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
  const CaptureLimits limits = limits_from(10, 0, [](int k) { return on_belt({plate({300 + 9 * k, 250})}); });
  cv::Mat1b frame = on_belt({plate({333, 241})});
  EXPECT_EQ(verdict(limits, frame), "sound");
  frame.rowRange(0, 70) = 20;
  EXPECT_THAT(verdict(limits, frame), HasSubstr("a piece may be missing"));
}

TEST_F(WholeParts, TilesThatLieAsTheyFallAreSound) {
  const auto tile = [](int seed) { return generator::generate_tile({.seed = seed}).image; };
  const CaptureLimits limits = limits_from(10, 0, tile);
  ASSERT_TRUE(limits.shape);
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

TEST_F(WholeParts, APrintMayLieAnywhereButMustBeAllThatIsDark) {
  const auto printed = [](int shift, int letters = 3) {
    cv::Mat1b frame = on_belt({{{100, 100}, {400, 100}, {400, 400}, {100, 400}}});
    for (int k = 0; k < letters; ++k) cv::circle(frame, {150 + 40 * k + 7 * shift, 150 + 13 * shift}, 12, 70, 4);
    return frame;
  };
  const CaptureLimits limits = limits_from(10, 0, printed);
  cv::Mat1b blotted = printed(12);
  EXPECT_EQ(verdict(limits, blotted), "sound");
  EXPECT_EQ(verdict(limits, blotted * 0.8), "sound");
  EXPECT_THAT(verdict(limits, printed(12, 2)), HasSubstr("much darker"));
  blotted(cv::Rect(320, 130, 20, 20)) = 10;
  const std::optional<Mismatch> blot = limits.mismatch(features::measure_capture(blotted, true));
  EXPECT_NEAR(blot.value_or(Mismatch()).area.value_or(0), 400, 80);
}

}  // namespace kilnsight::input_test
