#include "numeric/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/dense_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kilnsight::fuzzy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr auto kLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(Floats()));

// Each sum runs in the same order, whatever the tile, so a sample's result does not depend on its place in a batch.
template <int kRows, int kVectors>
HWY_INLINE void multiply_tile(const StridedMatrix& left, const float* first_row, const float* right,
                              std::ptrdiff_t width, const float* bias, float floor, float* out) {
  const Floats tag;
  hn::Vec<Floats> sums[kRows * kVectors];
#pragma GCC unroll 24
  for (int k = 0; k < kRows * kVectors; ++k)
    sums[k] = bias != nullptr ? hn::LoadU(tag, bias + k % kVectors * kLanes) : hn::Zero(tag);
  for (std::ptrdiff_t inner = 0; inner < left.columns; ++inner, first_row += left.column_step, right += width) {
#pragma GCC unroll 24
    for (int k = 0; k < kRows * kVectors; ++k) {
      sums[k] = hn::MulAdd(hn::Set(tag, first_row[k / kVectors * left.row_step]),
                           hn::LoadU(tag, right + k % kVectors * kLanes), sums[k]);
    }
  }
#pragma GCC unroll 24
  for (int k = 0; k < kRows * kVectors; ++k)
    hn::StoreU(hn::Max(sums[k], hn::Set(tag, floor)), tag, out + k / kVectors * width + k % kVectors * kLanes);
}

// Three vectors of sums in each row fill three quarters of the registers: AVX-512 has 32, and most others 16.
template <int kVectors>
HWY_NOINLINE void multiply_columns(const StridedMatrix left, const float* right, std::ptrdiff_t width,
                                   const float* bias, float floor, float* out) {
  constexpr int kRows = kLanes == 16 ? 8 : 4;
  std::ptrdiff_t row = 0;
  for (; row + kRows <= left.rows; row += kRows)
    multiply_tile<kRows, kVectors>(left, left.data + row * left.row_step, right, width, bias, floor, out + row * width);
  for (; row < left.rows; ++row)
    multiply_tile<1, kVectors>(left, left.data + row * left.row_step, right, width, bias, floor, out + row * width);
}

void multiply_matrices(const StridedMatrix& left, const float* right, std::ptrdiff_t width, const float* bias,
                       float floor, float* out) {
  for (std::ptrdiff_t column = 0; column < width; column += 3 * kLanes) {
    const std::ptrdiff_t vectors = (width - column) / kLanes;
    const auto multiply_some = vectors >= 3   ? multiply_columns<3>
                               : vectors == 2 ? multiply_columns<2>
                                              : multiply_columns<1>;
    multiply_some(left, right + column, width, bias != nullptr ? bias + column : nullptr, floor, out + column);
  }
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
