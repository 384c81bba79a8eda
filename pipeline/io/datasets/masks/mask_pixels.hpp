#pragma once

#include <map>
#include <optional>

#include "kilnsight/pipeline/dataset.hpp"

namespace kilnsight {

constexpr MaskColour grey_colour(int number) { return number * 0x010101U; }

/// Grey or BGR in 8 bits. Throws InputError.
cv::Mat read_mask_pixels(const std::filesystem::path& file);

/// The share of the pixels that equal the ones to their right and below them.
double flat_share(const cv::Mat& pixels);

/// The colour of nearly all of the border, if there is one.
std::optional<MaskColour> border_colour(const cv::Mat& pixels);

/// What a mask has on its background.
struct Paint {
  /// How many pixels have each colour.
  std::map<MaskColour, std::size_t> areas;
  /// Whether its edges are blurred or compressed, so that its colours are only near those that were meant.
  bool is_soft = false;
};

Paint paint_on(const cv::Mat& pixels, MaskColour background);

}  // namespace kilnsight
