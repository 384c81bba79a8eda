#pragma once

#include <nlohmann/json.hpp>
#include <opencv2/core/mat.hpp>
#include <string_view>

namespace kilnsight::features {

/// A safetensors file: the length of a JSON header, that header, and the tensors that it lists. Everything here throws
/// std::invalid_argument for a file that is not as it should be.
class Safetensors {
 public:
  /// The bytes must outlive it.
  explicit Safetensors(std::string_view bytes);

  bool has(const std::string& name) const { return header_.contains(name); }
  /// A tensor of 32-bit floats, as a matrix with this many columns and, unless that is 0, this many rows.
  cv::Mat1f matrix(const std::string& name, int rows, int columns) const;

 private:
  nlohmann::json header_;
  std::string_view data_;
};

}  // namespace kilnsight::features
