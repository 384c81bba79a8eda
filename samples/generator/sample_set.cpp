#include "generator/sample_set.hpp"

#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>

#include "generator/tile.hpp"

namespace kilnsight::generator {
namespace {

constexpr int kGoodToTrain = 60;
constexpr int kEachDefectToTrain = 8;
constexpr int kGoodToInspect = 9;
constexpr int kSampleJpegQuality = 93;

SampleFile encode_sample(const std::filesystem::path& path, const cv::Mat& image) {
  std::vector<uint8_t> bytes;
  cv::imencode(path.extension().string(), image, bytes, {cv::IMWRITE_JPEG_QUALITY, kSampleJpegQuality});
  return {path, {bytes.begin(), bytes.end()}};
}

}  // namespace

std::vector<SampleFile> sample_set() {
  std::vector<SampleFile> files;
  int serial = 0;
  const auto add_to_train = [&](const std::string& label, const std::vector<Defect>& defects) {
    const Tile tile = generate_tile({.seed = ++serial, .defects = defects});
    files.push_back(encode_sample(fmt::format("train/{}/t{:03}.jpg", label, serial), tile.image));
    if (defects.empty()) return;
    files.push_back(encode_sample(fmt::format("train/masks/{}/t{:03}.png", label, serial), tile.mask));
  };
  const auto add_to_inspect = [&](const std::string& shows, TileOptions options) {
    options.seed = ++serial;
    files.push_back(encode_sample(fmt::format("inspect/t{:03}-{}.jpg", serial, shows), generate_tile(options).image));
  };

  for (int k = 0; k < kGoodToTrain; ++k) add_to_train("good", {});
  for (const Defect defect : kDefects) {
    for (int k = 0; k < kEachDefectToTrain; ++k) add_to_train(defect_name(defect), {defect});
  }
  for (int k = 0; k < kGoodToInspect; ++k) add_to_inspect("good", {});
  for (const Defect defect : kDefects) add_to_inspect(defect_name(defect), {.defects = {defect}});
  add_to_inspect("blurred", {.blur = 4});
  add_to_inspect("dark", {.exposure = 0.15});
  return files;
}

}  // namespace kilnsight::generator
