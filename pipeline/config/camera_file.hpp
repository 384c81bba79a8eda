#pragma once

#include <string>

#include "kilnsight/pipeline/recipe.hpp"

// The YAML file that `kilnsight calibrate` writes, and a model keeps a copy of.

namespace kilnsight {

/// In millimetres, of a camera that has a geometry.
double central_pixel_size(const features::Camera& camera);

/// Throws InputError, naming `source`.
features::Camera parse_camera(const std::string& yaml, const std::string& source);

std::string camera_yaml(const features::Camera& camera);

/// Reads the file that the options name, from `folder`, unless they hold its content already. A chessboard's
/// calibration also gives them their pixel size. Throws InputError.
void read_camera(CaptureOptions& options, const std::filesystem::path& folder = {});

}  // namespace kilnsight
