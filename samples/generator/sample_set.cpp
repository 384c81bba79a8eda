#include "generator/sample_set.hpp"

#include <fmt/core.h>

#include "generator/tile.hpp"
#include "io/images/encoders.hpp"

namespace kilnsight::generator {
namespace {

constexpr int kGoodToTrain = 60;
constexpr int kEachDefectToTrain = 8;
constexpr int kGoodToInspect = 9;
constexpr int kSampleJpegQuality = 93;

SampleFile encode_sample(const std::filesystem::path& path, const cv::Mat& image) {
  return {path, path.extension() == ".png" ? encode_png(image) : encode_jpeg(image, kSampleJpegQuality)};
}

// Four faces in two shades, and a tile of each kind that a sorter meets.
void add_printed_product(std::vector<SampleFile>& files) {
  constexpr int kFaces = 4;
  const cv::Vec3f warm(0.92F, 0.96F, 0.99F);
  int serial = 0;
  const auto shoot = [&](TileOptions options) {
    options.seed = 1000 + ++serial;
    options.size = {320, 320};
    options.glaze = Glaze::ivory;
    options.face = options.face.value_or(serial % kFaces);
    return generate_tile(options);
  };
  const auto add_to_train = [&](const std::string& folder, const TileOptions& options) {
    const Tile tile = shoot(options);
    files.push_back(encode_sample(fmt::format("printed/train/{}/p{:03}.jpg", folder, serial), tile.image));
    if (!options.defects.empty())
      files.push_back(encode_sample(fmt::format("printed/train/masks/{}/p{:03}.png", folder, serial), tile.mask));
  };
  for (int k = 0; k < 4 * kFaces; ++k) add_to_train("shades/A", {});
  for (int k = 0; k < 4 * kFaces; ++k) add_to_train("shades/B", {.tint = warm});
  for (int k = 0; k < kEachDefectToTrain; ++k) {
    add_to_train("crack", {.defects = {Defect::crack}});
    add_to_train("pinhole", {.defects = {Defect::pinhole}});
  }

  const std::pair<const char*, TileOptions> kinds[] = {{"good", {}},
                                                       {"good", {}},
                                                       {"warm", {.tint = warm}},
                                                       {"smaller", {.scale = 0.992F}},
                                                       {"pinhole", {.defects = {Defect::pinhole}}},
                                                       {"pinhole", {.defects = {Defect::pinhole}}},
                                                       {"pinhole", {.defects = {Defect::pinhole}}},
                                                       {"pinholes", {.defects = std::vector(5, Defect::pinhole)}},
                                                       {"crack", {.defects = {Defect::crack}}},
                                                       {"nozzle", {.print_fault = PrintFault::blocked_nozzle}},
                                                       {"gap", {.print_fault = PrintFault::gap}},
                                                       {"shifted", {.print_fault = PrintFault::shifted}},
                                                       {"foreign", {.face = kFaces}},
                                                       {"between", {.tint = (warm + cv::Vec3f::all(1)) / 2}},
                                                       {"small", {.scale = 0.97F}}};
  for (const auto& [shows, options] : kinds) {
    const Tile tile = shoot(options);
    files.push_back(encode_sample(fmt::format("printed/inspect/p{:03}-{}.jpg", serial, shows), tile.image));
  }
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
  add_printed_product(files);
  return files;
}

}  // namespace kilnsight::generator
