#include "numeric/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/dense_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kilnsight::fuzzy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Six rows by two vectors of sums fill the sixteen registers of AVX2. Each sum runs in the same order, whatever the
// tile, so a sample's result does not depend on its place in a batch.
template <int kRows>
HWY_INLINE void multiply_tile(const StridedMatrix& left, const float* first_row, const float* right,
                              std::ptrdiff_t width, const float* bias, float floor, float* out) {
  const hn::CappedTag<float, 8> tag;
  constexpr auto kLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(tag));
  for (std::ptrdiff_t column = 0; column < width; column += 2 * kLanes) {
    hn::Vec<decltype(tag)> low[kRows];
    hn::Vec<decltype(tag)> high[kRows];
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      low[row] = bias != nullptr ? hn::LoadU(tag, bias + column) : hn::Zero(tag);
      high[row] = bias != nullptr ? hn::LoadU(tag, bias + column + kLanes) : hn::Zero(tag);
    }
    for (std::ptrdiff_t k = 0; k < left.columns; ++k) {
      const auto right_low = hn::LoadU(tag, right + k * width + column);
      const auto right_high = hn::LoadU(tag, right + k * width + column + kLanes);
#pragma GCC unroll 6
      for (int row = 0; row < kRows; ++row) {
        const auto value = hn::Set(tag, first_row[row * left.row_step + k * left.column_step]);
        low[row] = hn::MulAdd(value, right_low, low[row]);
        high[row] = hn::MulAdd(value, right_high, high[row]);
      }
    }
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      hn::StoreU(hn::Max(low[row], hn::Set(tag, floor)), tag, out + row * width + column);
      hn::StoreU(hn::Max(high[row], hn::Set(tag, floor)), tag, out + row * width + column + kLanes);
    }
  }
}

void multiply_matrices(const StridedMatrix& left, const float* right, std::ptrdiff_t width, const float* bias,
                       float floor, float* out) {
  std::ptrdiff_t row = 0;
  for (; row + 6 <= left.rows; row += 6) {
    multiply_tile<6>(left, left.data + row * left.row_step, right, width, bias, floor, out + row * width);
  }
  for (; row + 2 <= left.rows; row += 2) {
    multiply_tile<2>(left, left.data + row * left.row_step, right, width, bias, floor, out + row * width);
  }
  if (row < left.rows)
    multiply_tile<1>(left, left.data + row * left.row_step, right, width, bias, floor, out + row * width);
}

}  // namespace kilnsight::fuzzy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::fuzzy {

HWY_EXPORT(multiply_matrices);

void multiply(const StridedMatrix& left, const float* right, std::ptrdiff_t width, const float* bias, float floor,
              float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_matrices)(left, right, width, bias, floor, out);
}

}  // namespace kilnsight::fuzzy
#endif
