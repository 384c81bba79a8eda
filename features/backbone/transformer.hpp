#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

#include "backbone/onednn.hpp"

namespace kilnsight::features {

class Safetensors;

/// The first blocks of DINOv2's vision transformer (Oquab et al., 2023). Any number of threads may share one.
class Transformer {
 public:
  /// Throws std::invalid_argument for the weights of another network.
  Transformer(std::string_view weights, int blocks, onednn::Type type = onednn::fastest_type());

  int width() const { return class_token_.cols; }
  /// A row for each patch, row by row. The window is RGB from 0 to 1, and a whole number of patches each way.
  cv::Mat1f describe(const cv::Mat3f& window) const;

 private:
  /// x · weights + bias
  struct Linear {
    onednn::Layout layout;
    cv::Mat weights;
    cv::Mat1f bias;
  };
  /// The gains and shifts of its normalisations and outputs are folded into these.
  struct Block {
    Linear query_key_value;
    Linear mix;
    Linear expand;
    Linear contract;
  };
  class Pass;

  /// `weights` has a row for each output.
  Linear pack(const cv::Mat1f& weights, const cv::Mat1f& bias) const;
  Block read_block(const Safetensors& file, int index) const;
  /// The class token, then each patch's place.
  cv::Mat1f first_tokens(cv::Size grid) const;

  onednn::Type type_;
  cv::Mat1f class_token_;
  /// A square of places, with a channel for each feature.
  std::vector<cv::Mat> places_;
  Linear patches_;
  std::vector<Block> blocks_;
};

}  // namespace kilnsight::features
