#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "generator/tile.hpp"
#include "input_support.hpp"
#include "train/inventory/face_learning.hpp"
#include "train/inventory/inventory.hpp"
#include "train/inventory/shades.hpp"

namespace kilnsight::input_test {

class Faces : public InFolder {
 protected:
  using Photograph = std::function<cv::Mat(int)>;

  static cv::Mat printed(int seed, int face, float tint = 1) {
    return generator::generate_tile(
               {.seed = seed, .glaze = generator::Glaze::ivory, .face = face, .tint = cv::Vec3f::all(tint)})
        .image;
  }

  FaceGroups groups_among(int count, const Photograph& photograph, const Recipe& recipe = {}) {
    dataset_ = {{"good"}};
    for (int k = 0; k < count; ++k) {
      const std::string name = std::to_string(k) + ".bmp";
      dataset_.examples.push_back({.image = {put(name, encoded(".bmp", photograph(k)))}, .part = name});
    }
    frames_ = take_inventory(dataset_, recipe, {}, unwatched_).frames;
    return group_by_face(frames_, recipe, {});
  }

  Dataset dataset_;
  std::vector<TrainingFrame> frames_;
  ProgressMeter unwatched_;
};

TEST_F(Faces, SixtyAreFoundFromTwoTilesOfEach) {
  const FaceGroups groups = groups_among(120, [](int k) { return printed(k, k % 60); });
  ASSERT_EQ(groups.size(), 60);
  for (int face = 0; face < 60; ++face) EXPECT_THAT(groups[face], ElementsAre(face, face + 60));
}

TEST_F(Faces, ATrainingTileIsComparedWithOtherTilesAlone) {
  cv::Mat3b blank(256, 256, cv::Vec3b::all(25));
  blank({20, 20, 215, 215}) = cv::Vec3b::all(190);
  FaceGroups groups = groups_among(8, [&](int k) { return k < 7 ? printed(k, k / 2) : cv::Mat(blank); });
  std::rotate(groups.begin(), groups.end() - 1, groups.end());
  LearnedPrints prints;
  learn_faces(frames_, groups, {}, unwatched_, prints);
  EXPECT_EQ(prints.whole.faces().size(), 4) << "a blank tile is no face";
  EXPECT_EQ(groups.size(), 4);
  for (int k = 0; k < 6; ++k) EXPECT_EQ(frames_[k].seen.print.value().face, k / 2 + 1);
  EXPECT_FALSE(frames_[6].seen.print);
}

TEST_F(Faces, ALogoOnPlainGlazeIsAFace) {
  const auto with_logo = [](int seed) {
    cv::Mat tile = generator::generate_tile({.seed = seed}).image;
    const features::Capture capture = features::measure_capture(tile, true);
    cv::putText(tile, "K7", cv::Point(capture.outline.pose.center), cv::FONT_HERSHEY_DUPLEX, 1.2, {120, 40, 30}, 3,
                cv::LINE_AA);
    return tile;
  };
  EXPECT_EQ(groups_among(10, with_logo).size(), 1);
}

TEST_F(Faces, PlainGlazeStoneAndItsRepeatedShotsHaveNone) {
  for (const auto glaze :
       {generator::Glaze::celadon, generator::Glaze::ivory, generator::Glaze::granite, generator::Glaze::marble})
    EXPECT_THAT(groups_among(12, [&](int k) { return generator::generate_tile({.seed = k, .glaze = glaze}).image; }),
                IsEmpty());
  const auto shot_thrice = [](int k) {
    return generator::generate_tile({.seed = k / 3, .glaze = generator::Glaze::marble, .exposure = 1 - 0.05 * (k % 3)})
        .image;
  };
  EXPECT_THAT(groups_among(12, shot_thrice), IsEmpty());
  EXPECT_THAT(groups_among(8, [](int k) { return printed(k, 0); }, {.prints = {false}}), IsEmpty());
}

TEST_F(Faces, ShadesAreFoundAcrossFacesThatCameInUnequalShares) {
  const auto is_dark = [](int k) { return k / 3 <= k % 3 * 2; };
  const FaceGroups groups = groups_among(18, [&](int k) { return printed(k, k % 3, is_dark(k) ? 0.88F : 1); });
  for (const std::optional<int> count : {std::optional(2), std::optional<int>()}) {
    settle_shades(frames_, groups, {.shades = {count}});
    for (int k = 0; k < 18; ++k) EXPECT_EQ(frames_[k].shade, is_dark(k) ? "B" : "A") << k;
  }
  const FaceGroups of_one_shade = groups_among(12, [](int k) { return printed(k, k % 3); });
  settle_shades(frames_, of_one_shade, {.shades = {std::nullopt}});
  for (const TrainingFrame& frame : frames_) EXPECT_EQ(frame.shade, "A");
}

}  // namespace kilnsight::input_test
