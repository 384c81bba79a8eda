#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

// Features of a frame as a whole, in stages. They are tallied in integers, at 8 bits, so they are the same on every CPU
// and at any thread count. A function given a stage that does not exist throws std::invalid_argument.
#include "kilnsight/features/descriptor.hpp"

namespace kilnsight::features {

/// "glcm", "lbp", "gabor" and "colour".
std::vector<std::string> image_stage_names();

/// Each value of `image_features`, such as "glcm_contrast_1px".
std::vector<Feature> image_feature_labels(const std::vector<std::string>& stages);

/// The stages' features, one stage after another: always finite, and as many for a grey frame as for a colour one.
/// Throws std::invalid_argument for a matrix that is empty or not a frame.
std::vector<float> image_features(const cv::Mat& frame, const std::vector<std::string>& stages);

}  // namespace kilnsight::features
