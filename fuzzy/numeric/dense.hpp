#pragma once

#include <cstddef>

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

/// out = max(floor, left · right + bias), where `right` and `out` are contiguous with `width` columns, a multiple of
/// 16, and `bias` is one row or null. Eigen's product is tied to the instruction set of the build, which is a third
/// of this speed in a portable binary.
void multiply(const StridedMatrix& left, const float* right, std::ptrdiff_t width, const float* bias, float floor,
              float* out);

}  // namespace kilnsight::fuzzy
