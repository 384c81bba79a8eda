// The kernels that store cells' measures in fixed point, and read them back.
#include <algorithm>
#include <array>

#include <hwy/aligned_allocator.h>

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
  for (int x = 0; x < count; x += kStep) {
    prefetch_after(out + x);
    const Vec value = load(values + x);
    const Vec logarithm = hn::CopySignToAbs(quick_log2(hn::MulAdd(hn::Abs(value), gain, all(1))), value);
    // Added to this, a number is rounded to a whole one, which stands in the low bits.
    const Vec rounded = hn::MulAdd(logarithm, all(kFixedPoint), all(0x1.8p23F));
    const auto low_bits =
        hn::TruncateTo(hn::RebindToUnsigned<Shorts>(), hn::BitCast(hn::RebindToUnsigned<Ints>(), rounded));
    hn::StoreU(hn::BitCast(Shorts(), low_bits), Shorts(), out + x);
  }
}

void transpose_measures(const std::int16_t* values, int rows, int columns, std::ptrdiff_t step, std::int16_t* out) {
#if HWY_TARGET == HWY_SCALAR
  for (int k = 0; k < rows * columns; ++k)
    out[k % columns * rows + k / columns] = values[k / columns * step + k % columns];
#else
  // Three perfect shuffles transpose eight vectors of eight.
  const hn::Full128<std::int16_t> tag;
  for (int x = 0; x < columns; x += 8) {
    for (int y = 0; y < rows; y += 8) {
      prefetch_after(out + x * rows + 8 * y);
      prefetch_after(out + x * rows + 8 * y + 32);
      hn::Vec<decltype(tag)> tile[4][8];
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) tile[0][k] = hn::LoadU(tag, values + (y + k) * step + x);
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

// With no more measures than this, thousands of cells fit in the nearest cache. A pack holds four cells.
constexpr int kMeasuresAtOnce = 8;
constexpr std::size_t kPack = 2 * kLanes;
using Pack = std::array<std::int16_t, kPack>;

// For each place in a pack, in how many of them the value lies below the one that `trial` has there.
HWY_INLINE Pack count_below(std::span<const std::int16_t> packs, const Pack& trial) {
  const hn::CappedTag<std::int16_t, kPack> tag;
  Pack counts;
  for (std::size_t place = 0; place < kPack; place += hn::Lanes(tag)) {
    const auto limit = hn::LoadU(tag, &trial[place]);
    // A difference's sign is the cheapest count. Two sums do not wait for each other.
    auto count = hn::Zero(tag), others = count;
#pragma GCC unroll 2
    for (std::size_t next = place; next < packs.size(); next += 2 * kPack) {
      count = count - hn::ShiftRight<15>(hn::Load(tag, &packs[next]) - limit);
      others = others - hn::ShiftRight<15>(hn::Load(tag, &packs[next + kPack]) - limit);
    }
    hn::StoreU(count + others, tag, &counts[place]);
  }
  return counts;
}

// Bit by bit, the highest value with at most `rank` of the cells below it.
void select_by_rank(std::span<const std::int16_t* const> cells, int rank, int count, std::int16_t* out) {
  constexpr int kTopBit = 1 << 14;
  const hn::CappedTag<std::int16_t, kMeasuresAtOnce> tag;
  const std::size_t size = hwy::RoundUpTo(cells.size() * kMeasuresAtOnce, 2 * kPack);
  const auto packs = hwy::AllocateAligned<std::int16_t>(size);
  std::fill(packs.get() + cells.size() * kMeasuresAtOnce, packs.get() + size, kTopBit - 1);
  for (int first = 0; first < count; first += kMeasuresAtOnce) {
    for (std::int16_t* to = packs.get(); const std::int16_t* cell : cells) {
      hwy::CopyBytes<kMeasuresAtOnce * sizeof(std::int16_t)>(cell + first, to);
      to += kMeasuresAtOnce;
    }
    for (int k = 0; k < kMeasuresAtOnce; ++k) out[first + k] = -kTopBit;
    for (int bit = kTopBit; bit > 0; bit /= 2) {
      Pack trial;
      for (std::size_t k = 0; k < kPack; k += hn::Lanes(tag))
        hn::StoreU(hn::LoadU(tag, out + first + k % kMeasuresAtOnce) + hn::Set(tag, bit), tag, &trial[k]);
      const Pack counts = count_below({packs.get(), size}, trial);
      for (std::size_t k = 0; k < kMeasuresAtOnce; k += hn::Lanes(tag)) {
        auto below = hn::Zero(tag);
        for (std::size_t at = k; at < kPack; at += kMeasuresAtOnce) below = below + hn::LoadU(tag, &counts[at]);
        std::int16_t* found = out + first + k;
        hn::StoreU(hn::IfThenElse(below > hn::Set(tag, rank), hn::LoadU(tag, found), hn::LoadU(tag, &trial[k])), tag,
                   found);
      }
    }
  }
}

template <int kRadius>
HWY_INLINE void mean_windows_of(const MeasureGrid grid, int row, int first, int last, int count, const float* baseline,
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

void mean_windows(const MeasureGrid grid, int radius, int row, int first, int last, int count, const float* baseline,
                  float* out, std::ptrdiff_t out_stride) {
  if (radius == 0) {
    for (int x = first; x < last; ++x, out += out_stride) {
      const std::int16_t* cell = grid.data + std::clamp(row, 0, grid.rows - 1) * grid.row_step +
                                 std::clamp(x, 0, grid.columns - 1) * grid.depth;
      for (int measure = 0; measure < count; measure += kStep) {
        prefetch_after(cell + measure);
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
void transpose(const std::int16_t* values, int rows, int columns, std::ptrdiff_t step, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(transpose_measures)(values, rows, columns, step, out);
}

HWY_EXPORT(select_by_rank);
void order_statistics(std::span<const std::int16_t* const> cells, int rank, int count, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(select_by_rank)(cells, rank, count, out);
}

HWY_EXPORT(mean_windows);
void window_means(const MeasureGrid& grid, int radius, int row, int first, int last, int count, const float* baseline,
                  float* out, std::ptrdiff_t out_stride) {
  HWY_DYNAMIC_DISPATCH(mean_windows)(grid, radius, row, first, last, count, baseline, out, out_stride);
}

}  // namespace kilnsight::features::kernels
#endif
