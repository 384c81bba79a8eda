#include "config/camera_file.hpp"

#include <cmath>
#include <opencv2/core.hpp>

#include "config/settings.hpp"

namespace kilnsight {
namespace {

Setting numbers_setting(std::string key, std::vector<double>& numbers, std::size_t count, Bounds bounds = {}) {
  const auto read = [&numbers, count, bounds](const YamlValue& value) {
    numbers = value.as_numbers(value.as_list().empty() ? 0 : count, bounds);
  };
  return {std::move(key), read, [&numbers] { return YamlValue::numbers(numbers); }};
}

// Each key as its list of numbers, which is empty if the file lacks it.
struct CameraNumbers {
  std::vector<double> frame;
  std::vector<double> camera_matrix;
  std::vector<double> distortion;
  std::vector<double> homography;
  std::vector<double> flat_field_grid;
  std::vector<double> flat_field;

  Settings settings() {
    return Settings({numbers_setting("frame", frame, 2, {1, 1e6}), numbers_setting("camera_matrix", camera_matrix, 9),
                     numbers_setting("distortion", distortion, 5), numbers_setting("homography", homography, 9),
                     numbers_setting("flat_field_grid", flat_field_grid, 2, {1, 1000}),
                     numbers_setting("flat_field", flat_field, 0, {0.05, 20})});
  }
};

cv::Size size_from(const std::vector<double>& numbers) { return cv::Size2d(numbers.at(0), numbers.at(1)); }

}  // namespace

double central_pixel_size(const features::Camera& camera) {
  return camera.geometry.value().pixel_size_at(cv::Point2d(camera.frame.width, camera.frame.height) / 2);
}

features::Camera parse_camera(const std::string& yaml, const std::string& source) {
  CameraNumbers numbers;
  Settings settings = numbers.settings();
  settings.read(yaml, source);
  if (numbers.frame.empty())
    throw InputError(source, "not a camera file, since it has no frame; `kilnsight calibrate` writes one");
  features::Camera camera{size_from(numbers.frame)};
  if (!numbers.camera_matrix.empty() || !numbers.distortion.empty() || !numbers.homography.empty()) {
    if (numbers.camera_matrix.empty() || numbers.distortion.empty() || numbers.homography.empty())
      throw InputError(source, "give all of camera_matrix, distortion and homography, or none");
    camera.geometry = {cv::Matx33d(numbers.camera_matrix.data()), cv::Vec<double, 5>(numbers.distortion.data()),
                       cv::Matx33d(numbers.homography.data())};
    const double pixel_size = central_pixel_size(camera);
    if (!(pixel_size > 1e-6 && pixel_size < 1000)) settings.refuse("homography", "it gives a pixel no usable size");
  }
  if (numbers.flat_field.empty()) return camera;
  if (numbers.flat_field_grid.empty() ||
      std::ssize(numbers.flat_field) != 3 * size_from(numbers.flat_field_grid).area())
    settings.refuse("flat_field", "expected blue, green and red for each cell of flat_field_grid");
  cv::Mat(size_from(numbers.flat_field_grid), CV_64FC3, numbers.flat_field.data()).convertTo(camera.flat_field, CV_32F);
  return camera;
}

std::string camera_yaml(const features::Camera& camera) {
  CameraNumbers numbers{.frame = {1.0 * camera.frame.width, 1.0 * camera.frame.height}};
  const auto all_of = [](const auto& matrix) { return std::vector(std::begin(matrix.val), std::end(matrix.val)); };
  if (const auto& geometry = camera.geometry) {
    numbers.camera_matrix = all_of(geometry->camera_matrix);
    numbers.distortion = all_of(geometry->distortion);
    numbers.homography = all_of(geometry->homography);
  }
  if (!camera.flat_field.empty()) {
    numbers.flat_field_grid = {1.0 * camera.flat_field.cols, 1.0 * camera.flat_field.rows};
    for (const cv::Vec3f& gains : camera.flat_field) {
      for (const float gain : gains.val) numbers.flat_field.push_back(std::round(gain * 1e4) / 1e4);
    }
  }
  return numbers.settings().to_yaml();
}

void read_camera(CaptureOptions& options, const std::filesystem::path& folder) {
  if (!options.camera && !options.calibration.empty()) {
    const std::filesystem::path file = folder / options.calibration;
    options.camera =
        std::make_shared<const features::Camera>(parse_camera(read_file(file, kMaxYamlBytes), file.string()));
  }
  if (options.camera && options.camera->geometry) options.pixel_size_mm = central_pixel_size(*options.camera);
}

}  // namespace kilnsight
