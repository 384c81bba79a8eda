#pragma once

#include <cstddef>
#include <cstdint>

namespace kilnsight::features::kernels {

/// The most that a block has.
inline constexpr int kBlockColumns = 64;

/// A block of a frame, and where it lies on a face. Colours are blue, green and red.
struct PrintBlock {
  const std::uint8_t* from;
  std::ptrdiff_t from_step;
  std::uint8_t* to;
  std::ptrdiff_t to_step;
  int width;
  int height;
  int channels;
  bool has_16_bits;

  const std::uint8_t* luma;
  const std::uint8_t* chroma;
  int face_width;
  int face_height;
  /// The first pixel's place on the face, by pixel centres, and the steps to the next column and to the next row.
  float start[2];
  float across[2];
  float down[2];

  /// The frame's values for one of the face's.
  float light[3];
  /// What the face's plain glaze would be, in its own values.
  float plain[3];
  /// A difference is divided by the face's luma, plus `ink_floor`, plus `edge_doubt` times the luma's slope.
  float ink_floor;
  float edge_doubt;
  /// The divisor also gets this, from a pixel beyond the least and the greatest place on the face that tiles showed.
  float unshown_doubt;
  float shown_from[2];
  float shown_to[2];
};

void remove_print(const PrintBlock& block);

}  // namespace kilnsight::features::kernels
