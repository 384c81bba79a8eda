#include "kilnsight/features/image_texture.hpp"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <random>
#include <set>

namespace kilnsight::features {
namespace {

/// The texture of data/scikit_image.py. It is taller than one band.
cv::Mat1b reference_texture(unsigned seed) {
  std::minstd_rand noise(seed);
  cv::Mat1b pixels(300, 90);
  for (int y = 0; y < pixels.rows; ++y) {
    for (int x = 0; x < pixels.cols; ++x) pixels(y, x) = (5 * x + 2 * y) % 128 + noise() % 128;
  }
  return pixels;
}

cv::Mat reference_colour_texture() {
  cv::Mat1b blue = reference_texture(1);
  for (uint8_t& value : blue) value /= 2;
  cv::Mat bgr;
  cv::merge(std::vector<cv::Mat>{blue, reference_texture(2), reference_texture(3)}, bgr);
  return bgr;
}

std::map<std::string, float> features_by_name(const cv::Mat& frame, const std::string& stage) {
  const std::vector<float> values = image_features(frame, {stage});
  std::map<std::string, float> named;
  for (const Feature& feature : image_feature_labels({stage})) named.emplace(feature.name, values.at(named.size()));
  return named;
}

void expect_scikit_image_values(const cv::Mat& frame, const std::string& stage, double tolerance) {
  std::ifstream file(KILNSIGHT_SOURCE_DIR "/tests/features/data/scikit_image.json");
  const nlohmann::json expected = nlohmann::json::parse(file).at("values");
  for (const auto& [name, value] : features_by_name(frame, stage)) {
    EXPECT_NEAR(value, expected.at(name).get<double>(), tolerance) << name;
  }
}

TEST(ImageTexture, GlcmAgreesWithScikitImage) { expect_scikit_image_values(reference_texture(1), "glcm", 1e-4); }

// A few pixels in 26,000 may differ, where a neighbour and the centre are equal but for rounding.
TEST(ImageTexture, LbpAgreesWithScikitImage) { expect_scikit_image_values(reference_texture(1), "lbp", 2e-4); }

TEST(ImageTexture, ColourAgreesWithScikitImage) {
  expect_scikit_image_values(reference_colour_texture(), "colour", 0.1);
}

TEST(ImageTexture, GaborFindsTheDirectionAndSpacingOfStripes) {
  for (const int wavelength : {4, 8, 16, 32}) {
    for (const int degrees : {0, 45, 90, 135}) {
      const double angle = degrees * std::numbers::pi / 180;
      cv::Mat1b stripes(300, 128);
      stripes.forEach([&](uint8_t& pixel, const int* at) {
        const double along = at[1] * std::cos(angle) - at[0] * std::sin(angle);
        pixel = cvRound(128 + 51 * std::sin(2 * std::numbers::pi * along / wavelength));
      });
      const auto values = features_by_name(stripes, "gabor");
      const auto strongest = std::ranges::max_element(values, {}, [](const auto& entry) { return entry.second; });
      EXPECT_EQ(strongest->first, "gabor_" + std::to_string(degrees) + "deg_" + std::to_string(wavelength) + "px");
      if (wavelength == 4) {
        EXPECT_NEAR(strongest->second, 0.2, 0.01);
      }
    }
  }
}

TEST(ImageTexture, AFlatImageHasNoTexture) {
  for (const int grey : {0, 77, 255}) {
    const cv::Mat1b flat(80, 80, grey);
    EXPECT_EQ(features_by_name(flat, "glcm").at("glcm_correlation_1px"), 1);
    EXPECT_EQ(features_by_name(flat, "lbp").at("lbp_8_1px"), 1);
    EXPECT_EQ(features_by_name(flat, "lbp").at("lbp_8_3px"), 1);
    EXPECT_THAT(image_features(flat, {"gabor"}), testing::Each(0));
    EXPECT_EQ(features_by_name(flat, "colour").at("colour_a_mean"), 0);
  }
}

TEST(ImageTexture, TinyImagesGiveEveryFeatureFinite) {
  const auto stages = image_stage_names();
  for (const cv::Size size : {cv::Size(1, 1), {1, 257}, {90, 1}, {2, 3}, {7, 7}}) {
    const std::vector<float> values = image_features(reference_colour_texture()(cv::Rect({}, size)), stages);
    EXPECT_EQ(values.size(), image_feature_labels(stages).size());
    EXPECT_TRUE(cv::checkRange(values)) << size;
  }
}

TEST(ImageTexture, TheFormOfTheFrameDoesNotMatter) {
  const auto stages = image_stage_names();
  const cv::Mat view = reference_texture(1)(cv::Rect(3, 5, 80, 290));
  const std::vector<float> expected = image_features(view.clone(), stages);
  cv::Mat bgr, deep;
  cv::cvtColor(view, bgr, cv::COLOR_GRAY2BGR);
  bgr.convertTo(deep, CV_16U, 257);
  for (const cv::Mat& form : {view, bgr, deep}) EXPECT_EQ(image_features(form, stages), expected);
}

TEST(ImageTexture, ThreadsAndVectorInstructionsDoNotMatter) {
  const cv::Mat frame = reference_colour_texture();
  const std::vector<float> expected = image_features(frame, image_stage_names());
  cv::setUseOptimized(false);
  tbb::task_arena(1).execute([&] { EXPECT_EQ(image_features(frame, image_stage_names()), expected); });
  cv::setUseOptimized(true);
}

TEST(ImageTexture, EveryFeatureHasItsOwnNameAndMeaning) {
  const std::vector<Feature> features = image_feature_labels(image_stage_names());
  std::set<std::string> texts;
  for (const auto& [name, meaning] : features) texts.insert({name, meaning});
  EXPECT_EQ(texts.size(), 2 * features.size());
}

TEST(ImageTexture, RefusesUnknownStagesAndOtherMatrices) {
  EXPECT_THROW(image_feature_labels({"sift"}), std::invalid_argument);
  EXPECT_THROW(image_features(cv::Mat(), {"lbp"}), std::invalid_argument);
  EXPECT_THROW(image_features(cv::Mat1f(8, 8, 0.5F), {"lbp"}), std::invalid_argument);
}

}  // namespace
}  // namespace kilnsight::features
