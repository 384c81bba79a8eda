#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

// Generated photographs of glazed tiles, for samples, tests and benchmarks.
namespace kilnsight::generator {

enum class Defect { chip, crack, glaze_fault, pinhole, speck };
inline constexpr std::array kDefects = {Defect::chip, Defect::crack, Defect::glaze_fault, Defect::pinhole,
                                        Defect::speck};

/// The name of its class folder.
std::string defect_name(Defect defect);

/// Each stands for another product.
enum class Glaze { celadon, ivory, granite, marble };

enum class PrintFault { none, blocked_nozzle, gap, shifted };

struct TileOptions {
  /// One seed is one tile: the same surface, pose and camera noise whatever its defects.
  int seed = 1;
  /// At least 64 × 64. Grain, pinholes and specks keep their size in pixels.
  cv::Size size{256, 256};
  Glaze glaze = Glaze::celadon;
  /// Whether the whole tile shows on a dark belt, a little shifted and turned; if not, it fills the frame.
  bool on_belt = true;
  std::vector<Defect> defects;
  /// Light, relative to a good shot.
  double exposure = 1;
  /// The sigma of defocus, in pixels.
  double blur = 0;
  /// Prints this face of a marble design, in any quarter turn that fits, and a little off centre.
  std::optional<int> face;
  PrintFault print_fault = PrintFault::none;
  /// Factors on the glaze's blue, green and red, and on the tile's sides.
  cv::Vec3f tint{1, 1, 1};
  float scale = 1;
};

struct Tile {
  cv::Mat image;  ///< BGR, 8 bits.
  cv::Mat mask;   ///< 255 on defects, 0 elsewhere.
};

/// Throws std::invalid_argument if the size is too small.
Tile generate_tile(const TileOptions& options);

}  // namespace kilnsight::generator
