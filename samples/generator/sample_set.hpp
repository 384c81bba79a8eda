#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kilnsight::generator {

struct SampleFile {
  std::filesystem::path path;
  std::string bytes;
};

/// The files of samples/tiles: train/ as class folders with masks, and inspect/ with other tiles, named for what they
/// show. Then the same for a printed product, under printed/.
std::vector<SampleFile> sample_set();

}  // namespace kilnsight::generator
