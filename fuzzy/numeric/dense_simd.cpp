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

void multiply_each_group(const float* change, std::span<const std::vector<int>> groups, const float* right,
                         std::ptrdiff_t width, const float* base, float* out) {
  const Floats tag;
  for (const std::vector<int>& group : groups) {
    for (std::ptrdiff_t column = 0; column < width; column += kLanes, out += kLanes) {
      auto sum = hn::LoadU(tag, base + column);
      for (const int place : group)
        sum = hn::MulAdd(hn::Set(tag, change[place]), hn::LoadU(tag, right + place * width + column), sum);
      hn::StoreU(hn::Max(sum, hn::Zero(tag)), tag, out);
    }
  }
}

using Ints = hn::RebindToSigned<Floats>;

// In each lane, the products of one pair with the lane's own pair, added.
HWY_INLINE hn::Vec<Ints> pair_products(const std::int16_t* pair, const std::int16_t* pairs) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Ints(), pair[0] * pairs[0] + pair[1] * pairs[1]);
#else
  const hn::Repartition<std::int16_t, Ints> shorts;
  std::int32_t both = 0;
  hwy::CopyBytes<sizeof both>(pair, &both);
  auto rest = hn::Zero(Ints());
  const auto some = hn::ReorderWidenMulAccumulate(Ints(), hn::BitCast(shorts, hn::Set(Ints(), both)),
                                                  hn::LoadU(shorts, pairs), hn::Zero(Ints()), rest);
  return hn::RearrangeToOddPlusEven(some, rest);
#endif
}

template <int kRows>
HWY_INLINE void multiply_pair_tile(const WholeMatrix& left, const std::int16_t* first_row, const std::int16_t* right,
                                   std::ptrdiff_t width, hn::Vec<Floats> scale, hn::Vec<Floats> bias, float* out) {
  const Floats tag;
  hn::Vec<Ints> sums[kRows];
#pragma GCC unroll 8
  for (auto& sum : sums) sum = hn::Zero(Ints());
  for (std::ptrdiff_t inner = 0; inner < left.columns; inner += 2) {
    // The samples are many, so they come from memory. This fetches a later tile's rows from first to last.
    constexpr std::ptrdiff_t kRowsAhead = 24;
    const auto ahead = sizeof(std::int16_t) * (kRowsAhead * left.row_step + kRows * inner);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the place may lie past the array, where no pointer may.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(first_row) + ahead));
#pragma GCC unroll 8
    for (int k = 0; k < kRows; ++k)
      sums[k] = sums[k] + pair_products(first_row + k * left.row_step + inner, right + inner * width);
  }
#pragma GCC unroll 8
  for (int k = 0; k < kRows; ++k)
    hn::StoreU(hn::Max(hn::MulAdd(hn::ConvertTo(tag, sums[k]), scale, bias), hn::Zero(tag)), tag, out + k * width);
}

void multiply_pair_rows(const WholeMatrix left, const std::int16_t* right, std::ptrdiff_t width, const float* scale,
                        const float* bias, float* out) {
  constexpr int kRows = 8;
  for (std::ptrdiff_t column = 0; column < width; column += kLanes) {
    const auto scales = hn::LoadU(Floats(), scale + column);
    const auto biases = hn::LoadU(Floats(), bias + column);
    std::ptrdiff_t row = 0;
    for (; row + kRows <= left.rows; row += kRows)
      multiply_pair_tile<kRows>(left, left.data + row * left.row_step, right + 2 * column, width, scales, biases,
                                out + row * width + column);
    for (; row < left.rows; ++row)
      multiply_pair_tile<1>(left, left.data + row * left.row_step, right + 2 * column, width, scales, biases,
                            out + row * width + column);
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

HWY_EXPORT(multiply_each_group);

void multiply_groups(const float* change, std::span<const std::vector<int>> groups, const float* right,
                     std::ptrdiff_t width, const float* base, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_each_group)(change, groups, right, width, base, out);
}

HWY_EXPORT(multiply_pair_rows);

void multiply_pairs(const WholeMatrix& left, const std::int16_t* right, std::ptrdiff_t width, const float* scale,
                    const float* bias, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_pair_rows)(left, right, width, scale, bias, out);
}

}  // namespace kilnsight::fuzzy
#endif
