#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace kilnsight::fuzzy {

/// A matrix with any steps between its rows and columns, so that a transpose costs nothing.
struct StridedMatrix {
  const float* data = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 1;

  StridedMatrix transposed() const { return {data, columns, rows, column_step, row_step}; }
};

inline constexpr float kNoFloor = std::numeric_limits<float>::lowest();

/// out = max(floor, left · right + bias), where `right` and `out` are contiguous with `width` columns, a multiple of
/// 16, and `bias` is one row or null. Eigen's product is tied to the instruction set of the build, which is a third
/// of this speed in a portable binary.
void multiply(const StridedMatrix& left, const float* right, std::ptrdiff_t width, const float* bias, float floor,
              float* out);

/// One row for each group: max(0, base + change · right), with `change` taken as zero but in the group's places.
void multiply_groups(const float* change, std::span<const std::vector<int>> groups, const float* right,
                     std::ptrdiff_t width, const float* base, float* out);

/// With an even number of columns.
struct WholeMatrix {
  const std::int16_t* data = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
  std::ptrdiff_t row_step = 0;
};

/// out = max(0, left · right · scale + bias), where the values of each two rows of `right` alternate.
void multiply_pairs(const WholeMatrix& left, const std::int16_t* right, std::ptrdiff_t width, const float* scale,
                    const float* bias, float* out);

}  // namespace kilnsight::fuzzy
