#include "train/inventory/duplicates.hpp"

#include <opencv2/imgproc.hpp>
#include <set>

#include "input_support.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight::input_test {

class RepeatedShots : public ::testing::Test {
 protected:
  cv::Mat texture(double blur, double contrast, cv::Size size = {200, 180}) {
    cv::Mat noise(size, CV_32F);
    random.fill(noise, cv::RNG::NORMAL, 0, 1);
    cv::GaussianBlur(noise, noise, {}, blur);
    return noise * (contrast * std::sqrt(noise.total()) / cv::norm(noise));
  }

  /// With its own exposure, crop and sensor noise.
  Fingerprint shot(const cv::Mat& surface) {
    const cv::Rect crop(random.uniform(0, 12), random.uniform(0, 12), random.uniform(176, 188),
                        random.uniform(156, 168));
    cv::Mat frame;
    cv::Mat(surface * random.uniform(0.6, 1.5) + texture(0.3, 1.5))(crop).convertTo(frame, CV_8U);
    return features::fingerprint(frame);
  }

  cv::RNG random{3};
};

TEST_F(RepeatedShots, JoinWhateverTheExposureAndCrop) {
  std::vector<cv::Mat> parts(8);
  for (cv::Mat& part : parts) part = 120 + texture(1, 5) + texture(8, 8);
  std::vector<Fingerprint> prints;
  std::vector<int> expected;
  for (int i = 0; i < 32; ++i) {
    prints.push_back(shot(parts[i % 8]));
    expected.push_back(i % 8);
  }
  EXPECT_EQ(group_shots(prints), expected);
}

TEST_F(RepeatedShots, TilesOfOnePrintStayApart) {
  // The second print is as fine as the grain, so that all its tiles correlate.
  for (const cv::Mat& print : {texture(4, 25), texture(1, 5)}) {
    std::vector<Fingerprint> prints(20);
    for (Fingerprint& tile : prints) tile = shot(120 + print + texture(1, 5));
    prints.push_back(prints[4]);
    const std::vector<int> groups = group_shots(prints);
    EXPECT_EQ(std::set(groups.begin(), groups.end()).size(), 20);
    EXPECT_EQ(groups[20], groups[4]);
  }
}

TEST_F(RepeatedShots, ALogoJoinsNoTilesAndHidesNoShot) {
  cv::Mat logo(180, 200, CV_32F, 1);
  cv::putText(logo, "KILN", {50, 105}, cv::FONT_HERSHEY_SIMPLEX, 1.4, 0.3, 4);
  std::vector<Fingerprint> prints;
  std::vector<int> expected;
  for (int tile = 0; tile < 30; ++tile) {
    const cv::Mat surface = logo.mul(140 + texture(1, 2));
    for (int shots = tile == 7 ? 2 : 1; shots > 0; --shots) {
      prints.push_back(shot(surface));
      expected.push_back(tile);
    }
  }
  EXPECT_EQ(group_shots(prints), expected);
}

TEST_F(RepeatedShots, LargeTilesOfOnePatternDifferInTheirFinestGrain) {
  const cv::Size size(1700, 1700);
  cv::Mat veins;
  cv::resize(texture(0.5, 8, size / 8), veins, size, 0, 0, cv::INTER_CUBIC);
  const auto at = [](const cv::Mat& surface, cv::Point shift) {
    return features::fingerprint(cv::Mat1b(surface(cv::Rect(shift, cv::Size(1600, 1600)))));
  };
  const cv::Mat tile = 120 + veins + texture(0.7, 5, size);
  const std::vector prints = {at(tile, {0, 0}), at(120 + veins + texture(0.7, 5, size), {0, 0}), at(tile, {71, 44})};
  EXPECT_GT(features::grain_likeness(prints[0], prints[1]), 0.9);
  EXPECT_THAT(group_shots(prints), ElementsAre(0, 1, 0));
}

TEST_F(RepeatedShots, CopiesJoinHoweverMany) {
  const std::vector<Fingerprint> copies(30, shot(120 + texture(1, 5)));
  EXPECT_THAT(group_shots(copies), ::testing::Each(0));
}

TEST_F(RepeatedShots, FlatTinyAndMissingFramesJoinNothing) {
  const Fingerprint flat = features::fingerprint(cv::Mat(100, 100, CV_16UC3, cv::Scalar::all(9000)));
  const Fingerprint tiny = features::fingerprint(random_pixels(CV_8U, {1, 1}));
  EXPECT_THAT(group_shots(std::vector{flat, flat, tiny, tiny, {}, {}}), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(group_shots({}), IsEmpty());
}

TEST_F(RepeatedShots, RealMagneticTiles) {
  const fs::path folder = KILNSIGHT_SOURCE_DIR "/../shared/data/magnetic-tile/good";
  if (!fs::exists(folder)) GTEST_SKIP() << folder << " is missing";
  std::vector<Fingerprint> prints;
  std::vector<std::string> truth;
  for (const Part& part : find_parts({folder}, {.pattern = "([^/]+)__"}, {})) {
    for (const ImageFile& image : part.images) {
      prints.push_back(features::fingerprint(read_frames(image.path, {}).front()));
      truth.push_back(part.id);
    }
  }
  const std::vector<int> groups = group_shots(prints);
  double pairs = 0;
  double found = 0;
  double wrong = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (truth[i] == truth[j]) ++pairs;
      if (groups[i] == groups[j]) ++(truth[i] == truth[j] ? found : wrong);
    }
  }
  EXPECT_GT(found / pairs, 0.9);
  EXPECT_LT(wrong / pairs, 0.03);
}

}  // namespace kilnsight::input_test
