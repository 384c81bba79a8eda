// The kernels that store cells' measures in fixed point, and read them back.
#include <algorithm>
#include <array>

#include "descriptors/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descriptors/texture/grid_kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

void compress_row(const float* values, int count, float knee, std::int16_t* out) {
  const Vec gain = all(1 / knee);
  const auto compress_at = [&](const float* from, std::int16_t* to) HWY_ATTR {
    const Vec value = load(from);
    const Vec size = quick_log2(hn::MulAdd(hn::Abs(value), gain, all(1))) * all(kFixedPoint);
    hn::StoreU(hn::DemoteTo(Shorts(), hn::NearestInt(hn::CopySign(size, value))), Shorts(), to);
  };
  int x = 0;
  for (; x + kStep <= count; x += kStep) compress_at(values + x, out + x);
  if (x >= count) return;
  std::array<float, kLanes> tail{};
  for (int lane = 0; lane < kStep && x + lane < count; ++lane) tail[lane] = values[x + lane];
  compress_at(tail.data(), out + x);
}

void transpose_measures(const std::int16_t* values, int rows, int columns, std::int16_t* out) {
#if HWY_TARGET == HWY_SCALAR
  for (int k = 0; k < rows * columns; ++k) out[k % columns * rows + k / columns] = values[k];
#else
  // Three perfect shuffles transpose eight vectors of eight.
  const hn::Full128<std::int16_t> tag;
  for (int x = 0; x < columns; x += 8) {
    for (int y = 0; y < rows; y += 8) {
      hn::Vec<decltype(tag)> tile[4][8];
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) tile[0][k] = hn::LoadU(tag, values + (y + k) * columns + x);
#pragma GCC unroll 12
      for (int step = 0; step < 12; ++step) {
        const int round = step / 4, k = step % 4;
        tile[round + 1][2 * k] = hn::InterleaveLower(tag, tile[round][k], tile[round][k + 4]);
        tile[round + 1][2 * k + 1] = hn::InterleaveUpper(tag, tile[round][k], tile[round][k + 4]);
      }
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) hn::StoreU(tile[3][k], tag, out + (x + k) * rows + y);
    }
  }
#endif
}

// Bit by bit, the highest value with at most half of the cells below it.
void median_measures(std::span<const std::int16_t* const> cells, int count, std::int16_t* out) {
  const hn::CappedTag<std::int16_t, 2 * kLanes> tag;
  const auto limit = hn::Set(tag, static_cast<std::int16_t>((cells.size() + 1) / 2));
  for (int first = 0; first < count; first += static_cast<int>(hn::Lanes(tag))) {
    auto median = hn::Set(tag, -(1 << 14));
    for (int bit = 14; bit >= 0; --bit) {
      const auto trial = median + hn::Set(tag, static_cast<std::int16_t>(1 << bit));
      auto below = hn::Zero(tag);
      for (const std::int16_t* cell : cells) below = below - hn::VecFromMask(tag, hn::LoadU(tag, cell + first) < trial);
      median = hn::IfThenElse(below < limit, trial, median);
    }
    hn::StoreU(median, tag, out + first);
  }
}

template <int kRadius>
HWY_INLINE void mean_windows_of(const MeasureGrid& grid, int row, int first, int last, int count, const float* baseline,
                                float* out, std::ptrdiff_t out_stride) {
  constexpr int kSide = 2 * kRadius + 1;
  std::array<const std::int16_t*, kSide> rows{};
  for (int k = 0; k < kSide; ++k) {
    rows[k] = grid.data + std::ptrdiff_t{std::clamp(row + k - kRadius, 0, grid.rows - 1)} * grid.row_step;
  }
  const Vec share = all(1 / (kFixedPoint * kSide * kSide));
  for (int measure = 0; measure < count; measure += kStep) {
    // The window slides along the row; sums of integers stay exact.
    hn::Vec<Ints> columns[kSide];
    std::fill_n(columns, kSide, hn::Zero(Ints()));
    auto window = hn::Zero(Ints());
    const Vec usual = load(baseline + measure);
    for (int x = first - kRadius, oldest = 0; x < last + kRadius; ++x, oldest = oldest + 1 == kSide ? 0 : oldest + 1) {
      const int place = std::clamp(x, 0, grid.columns - 1) * grid.depth + measure;
      auto column = hn::Zero(Ints());
#pragma GCC unroll 9
      for (int k = 0; k < kSide; ++k) column = column + hn::PromoteTo(Ints(), hn::LoadU(Shorts(), rows[k] + place));
      window = window + column - columns[oldest];
      columns[oldest] = column;
      if (x < first + kRadius) continue;
      store(hn::MulSub(hn::ConvertTo(Floats(), window), share, usual),
            out + (x - first - kRadius) * out_stride + measure);
    }
  }
}

void mean_windows(const MeasureGrid& grid, int radius, int row, int first, int last, int count, const float* baseline,
                  float* out, std::ptrdiff_t out_stride) {
  if (radius == 0) {
    for (int x = first; x < last; ++x, out += out_stride) {
      const std::int16_t* cell = grid.data + row * grid.row_step + x * grid.depth;
      for (int measure = 0; measure < count; measure += kStep) {
        store(
            hn::MulSub(to_floats(hn::LoadU(Shorts(), cell + measure)), all(1 / kFixedPoint), load(baseline + measure)),
            out + measure);
      }
    }
    return;
  }
  if (radius == 1) return mean_windows_of<1>(grid, row, first, last, count, baseline, out, out_stride);
  mean_windows_of<4>(grid, row, first, last, count, baseline, out, out_stride);
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::features::kernels {

HWY_EXPORT(compress_row);
void compress(const float* values, int count, float knee, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(compress_row)(values, count, knee, out);
}

HWY_EXPORT(transpose_measures);
void transpose(const std::int16_t* values, int rows, int columns, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(transpose_measures)(values, rows, columns, out);
}

HWY_EXPORT(median_measures);
void medians(std::span<const std::int16_t* const> cells, int count, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(median_measures)(cells, count, out);
}

HWY_EXPORT(mean_windows);
void window_means(const MeasureGrid& grid, int radius, int row, int first, int last, int count, const float* baseline,
                  float* out, std::ptrdiff_t out_stride) {
  HWY_DYNAMIC_DISPATCH(mean_windows)(grid, radius, row, first, last, count, baseline, out, out_stride);
}

}  // namespace kilnsight::features::kernels
#endif
