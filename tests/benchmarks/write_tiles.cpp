// usage: write_tiles FOLDER COUNT WIDTH HEIGHT
// Writes generated good tiles as JPEG files.
#include <tbb/parallel_for.h>

#include <filesystem>
#include <opencv2/imgcodecs.hpp>

#include "generator/tile.hpp"

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::filesystem::path folder = argv[1];
  const cv::Size size(std::stoi(argv[3]), std::stoi(argv[4]));
  std::filesystem::create_directories(folder);
  tbb::parallel_for(0, std::stoi(argv[2]), [&](int seed) {
    const cv::Mat image = kilnsight::generator::generate_tile({.seed = seed, .size = size, .on_belt = false}).image;
    CV_Assert(cv::imwrite(folder / (std::to_string(seed) + ".jpg"), image));
  });
}
