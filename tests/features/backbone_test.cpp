#ifdef KILNSIGHT_BACKBONE

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "backbone/transformer.hpp"
#include "kilnsight/pipeline/recipe.hpp"
#include "weights/hub.hpp"

namespace kilnsight::features {
namespace {

/// The root of the mean squared error, as a share of that of the values.
double error_against_transformers(const std::string& weights, onednn::Type type) {
  cv::Mat3f window(70, 98);
  window.forEach([](cv::Vec3f& pixel, const int* at) {
    const int y = at[0];
    const int x = at[1];
    for (int channel = 0; channel < 3; ++channel) {
      const int level = (x * x + 3 * y * y + x * y + 40 * channel) / 16 % 256;
      pixel[channel] = static_cast<float>(level) / 255;
    }
  });
  const cv::Mat1f patches = Transformer(weights, 9, type).describe(window);
  const auto stored = nlohmann::json::parse(std::ifstream(KILNSIGHT_SOURCE_DIR "/tests/features/data/dinov2.json"));
  std::vector<float> ours;
  std::vector<float> theirs;
  for (int patch = 0; patch < patches.rows; ++patch) {
    for (int feature = 0; feature < patches.cols; feature += 32) {
      ours.push_back(patches(patch, feature));
      theirs.push_back(stored.at(patch).at(feature / 32));
    }
  }
  return cv::norm(ours, theirs, cv::NORM_RELATIVE | cv::NORM_L2);
}

TEST(Backbone, AgreesWithTransformers) {
  const std::filesystem::path file = cached_weights(kUsualBackbone, "");
  if (!std::filesystem::exists(file)) GTEST_SKIP() << "it needs the weights, which .ci/backbone downloads";
  const std::string weights = read_file(file, kLargestWeights);
  EXPECT_LT(error_against_transformers(weights, dnnl_f32), 2e-4);
  EXPECT_LT(error_against_transformers(weights, onednn::fastest_type()), 0.03);
}

TEST(Backbone, RefusesOtherFiles) {
  const auto with_header = [](const std::string& header) {
    return static_cast<char>(header.size()) + std::string(7, '\0') + header;
  };
  for (const std::string& file :
       {std::string(), std::string(100, 'x'), with_header("[1]"), with_header("{}"),
        with_header(R"({"embeddings.cls_token": {"dtype": "F32", "data_offsets": [0, 256]}})")}) {
    EXPECT_THROW(Transformer(file, 1, dnnl_f32), std::invalid_argument) << file;
  }
}

}  // namespace
}  // namespace kilnsight::features

#endif
