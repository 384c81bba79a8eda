// usage: write_tiles FOLDER COUNT WIDTH HEIGHT [FACES FIRST_SEED]
// Writes generated good tiles as JPEG files. With FACES, they lie on a belt, and come in two shades in shades/; with 0
// faces they are plain, and of one shade.
#include <tbb/parallel_for.h>

#include <filesystem>
#include <opencv2/imgcodecs.hpp>

#include "generator/tile.hpp"

int main(int argc, char** argv) {
  if (argc != 5 && argc != 7) return 2;
  const bool on_belt = argc == 7;
  const int faces = on_belt ? std::stoi(argv[5]) : 0;
  const int first = on_belt ? std::stoi(argv[6]) : 0;
  const cv::Size size(std::stoi(argv[3]), std::stoi(argv[4]));
  tbb::parallel_for(first, first + std::stoi(argv[2]), [&](int seed) {
    kilnsight::generator::TileOptions options{.seed = seed, .size = size, .on_belt = on_belt};
    const bool darker = faces > 0 && seed / faces % 2 == 1;
    if (faces > 0) options.face = seed % faces;
    if (darker) options.tint = cv::Vec3f::all(0.92F);
    const auto folder = std::filesystem::path(argv[1]) / (faces == 0 ? "good"
                                                          : darker   ? "shades/dark"
                                                                     : "shades/light");
    std::filesystem::create_directories(folder);
    CV_Assert(
        cv::imwrite(folder / (std::to_string(seed) + ".jpg"), kilnsight::generator::generate_tile(options).image));
  });
}
