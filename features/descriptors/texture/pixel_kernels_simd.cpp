// The kernels that read pixels, and pool them over cells.
#include <algorithm>
#include <array>

#include "descriptors/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descriptors/texture/pixel_kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

// These weights are exact in binary, so equal channels give exactly the grey value.
HWY_INLINE Vec weigh_colours(Vec blue, Vec green, Vec red) {
  return hn::MulAdd(blue, all(0.125F), hn::MulAdd(green, all(0.5625F), red * all(0.3125F)));
}

template <class Pixel>
HWY_INLINE Vec colour_luma(const Pixel* pixels) {
  const hn::Rebind<Pixel, Floats> tag;
  hn::Vec<decltype(tag)> blue, green, red;
  hn::LoadInterleaved3(tag, pixels, blue, green, red);
  return weigh_colours(to_floats(blue), to_floats(green), to_floats(red));
}

#if HWY_TARGET != HWY_SCALAR
// With a third of the shuffles: each 128 bits get the twelve bytes of four pixels. Reads four bytes for each pixel.
HWY_INLINE Vec colour_luma(const std::uint8_t* pixels) {
  const hn::Repartition<std::uint8_t, Floats> bytes;
  alignas(64) static constexpr std::int32_t kWords[kLanes] = {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11};
  constexpr std::int32_t kOnlyLowByte = -0x7F7F8000;
  alignas(16) static constexpr std::int32_t kBlues[] = {kOnlyLowByte, kOnlyLowByte + 3, kOnlyLowByte + 6,
                                                        kOnlyLowByte + 9};
  const auto words =
      hn::TableLookupLanes(hn::BitCast(Ints(), hn::LoadU(bytes, pixels)), hn::SetTableIndices(Ints(), kWords));
  const auto channel = [&](int index) HWY_ATTR {
    return hn::ConvertTo(Floats(),
                         hn::TableLookupBytesOr0(words, hn::LoadDup128(Ints(), kBlues) + hn::Set(Ints(), index)));
  };
  return weigh_colours(channel(0), channel(1), channel(2));
}
#endif

template <int kChannels, class Pixel>
HWY_INLINE void log_luma_of(const Pixel* pixels, int count, float gain, float offset, float* out) {
  const auto convert = [=](const Pixel* from, int x) HWY_ATTR {
    const Vec luma = kChannels == 1 ? to_floats(hn::LoadU(hn::Rebind<Pixel, Floats>(), from)) : colour_luma(from);
    store(quick_log2(hn::MulAdd(luma, all(gain), all(offset))), out + x);
  };
  int x = 0;
  for (; x + 2 * kStep <= count; x += kStep) {
    prefetch_after(pixels + x * kChannels);
    convert(pixels + x * kChannels, x);
  }
  std::array<Pixel, 8 * kLanes> tail{};
  std::copy(pixels + x * kChannels, pixels + count * kChannels, tail.begin());
  for (const Pixel* from = tail.data(); x < count; x += kStep, from += kStep * kChannels) convert(from, x);
}

void log_luma_8(const std::uint8_t* pixels, int channels, int count, float gain, float offset, float* out) {
  channels == 1 ? log_luma_of<1>(pixels, count, gain, offset, out) : log_luma_of<3>(pixels, count, gain, offset, out);
}

void log_luma_16(const std::uint16_t* pixels, int channels, int count, float gain, float offset, float* out) {
  channels == 1 ? log_luma_of<1>(pixels, count, gain, offset, out) : log_luma_of<3>(pixels, count, gain, offset, out);
}

// Neighbours come from rotating the vectors at hand, since a load that crosses a cache line costs two.
void smooth_row(Rows raw, int count, float* out) {
  const auto column_sums = [above = raw[-1], here = raw[0], below = raw[1]](int x) HWY_ATTR {
    return hn::MulAdd(load(here + x), all(2), load(above + x) + load(below + x));
  };
  const auto rotation = [](int by) HWY_ATTR {
    return hn::IndicesFromVec(Floats(), hn::And(hn::Iota(Ints(), by), hn::Set(Ints(), kStep - 1)));
  };
  const auto from_left = rotation(kStep - 1);
  const auto from_right = rotation(1);
  Vec before = column_sums(-kStep);
  Vec sums = column_sums(0);
  for (int x = 0; x < count; x += kStep) {
    const Vec after = column_sums(x + kStep);
    const Vec left = hn::TableLookupLanes(hn::IfThenElse(hn::FirstN(Floats(), kStep - 1), sums, before), from_left);
    const Vec right = hn::TableLookupLanes(hn::IfThenElse(hn::FirstN(Floats(), 1), after, sums), from_right);
    store(hn::MulAdd(sums, all(2), left + right) * all(0.0625F), out + x);
    before = sums;
    sums = after;
  }
}

void halve_rows(Rows rows, Summary summary, int count, float* out) {
  const auto sum_up = [upper = rows[0], lower = rows[1], count, out](auto join, float sign, float gain) HWY_ATTR {
    const auto column = [&](int x) HWY_ATTR { return join(load(upper + x) * all(sign), load(lower + x) * all(sign)); };
    for (int x = 0; x < count; x += kStep) store(join_runs<2>(join, 2 * x, column) * all(gain), out + x);
  };
  summary == Summary::mean ? sum_up(Add(), 1, 0.25F) : sum_up(Greater(), summary == Summary::darkest ? -1 : 1, 1);
}

void mean_runs_of_eight(const float* row, int count, float* out) {
  for (int x = 0; x < count; x += kStep) store(join_runs<8>(Add(), row + 8 * x) * all(0.125F), out + x);
}

// One vector's worth of cells, with each measure pooled down the columns alone.
template <int kSide>
struct ColumnPools {
  alignas(64) float values[kPooledCount][kSide * kStep];
  std::array<const float*, kSide> raw;
  /// From the row above the cells to the row below them.
  std::array<const float*, kSide + 2> smoothed;

  // Two loops, so that the sums stay in sixteen registers.
  HWY_INLINE void pool_slopes(int x, int place) {
    Vec least = all(1e9F), brightest = all(-1e9F);
    Vec roughness = all(0), slope_x = all(0), slope_y = all(0), slant = all(0), steepest = all(0);
    Vec above = load(smoothed[0] + x), here = load(smoothed[1] + x);
#pragma GCC unroll 8
    for (int y = 0; y < kSide; ++y) {
      const Vec below = load(smoothed[y + 2] + x);
      const Vec band = load(raw[y] + x) - here;
      const Vec dx = load(smoothed[y + 1] + x + 1) - load(smoothed[y + 1] + x - 1);
      const Vec dy = below - above;
      least = hn::Min(least, band);
      brightest = hn::Max(brightest, band);
      roughness = hn::MulAdd(band, band, roughness);
      slope_x = hn::MulAdd(dx, dx, slope_x);
      slope_y = hn::MulAdd(dy, dy, slope_y);
      slant = hn::MulAdd(dx, dy, slant);
      steepest = hn::Max(steepest, hn::MulAdd(dx, dx, dy * dy));
      above = here;
      here = below;
    }
    store(hn::Neg(least), values[kDarkest] + place);
    store(brightest, values[kBrightest] + place);
    store(roughness, values[kRoughness] + place);
    store(slope_x, values[kSlopeX] + place);
    store(slope_y, values[kSlopeY] + place);
    store(slant, values[kSlant] + place);
    store(steepest, values[kSteepest] + place);
  }

  HWY_INLINE void pool_bends(int x, int place) {
    Vec dark_crease = all(-1e9F), dark_spot = dark_crease, bright_crease = all(1e9F), bright_spot = bright_crease;
    Vec bend_x = all(0), bend_y = all(0), twist = all(0);
    const auto slope_in = [&](int y) HWY_ATTR { return load(smoothed[y] + x + 1) - load(smoothed[y] + x - 1); };
    Vec here = load(smoothed[1] + x), rise = here - load(smoothed[0] + x);
#pragma GCC unroll 8
    for (int y = 0; y < kSide; ++y) {
      const Vec below = load(smoothed[y + 2] + x);
      const Vec xx = hn::NegMulAdd(here, all(2), load(smoothed[y + 1] + x - 1) + load(smoothed[y + 1] + x + 1));
      const Vec yy = (below - here) - rise;
      const Vec twice_xy = (slope_in(y + 2) - slope_in(y)) * all(0.5F);
      // Twice the eigenvalues are the trace plus and minus this.
      const Vec spread = hn::Sqrt(hn::MulAdd(xx - yy, xx - yy, twice_xy * twice_xy));
      const Vec upper = xx + yy + spread;
      const Vec lower = xx + yy - spread;
      dark_crease = hn::Max(dark_crease, upper);
      bright_crease = hn::Min(bright_crease, lower);
      dark_spot = hn::Max(dark_spot, lower);
      bright_spot = hn::Min(bright_spot, upper);
      bend_x = hn::MulAdd(xx, xx, bend_x);
      bend_y = hn::MulAdd(yy, yy, bend_y);
      twist = hn::MulAdd(twice_xy, twice_xy, twist);
      rise = below - here;
      here = below;
    }
    store(dark_crease, values[kDarkCrease] + place);
    store(hn::Neg(bright_crease), values[kBrightCrease] + place);
    store(dark_spot, values[kDarkSpot] + place);
    store(hn::Neg(bright_spot), values[kBrightSpot] + place);
    store(bend_x, values[kBendX] + place);
    store(bend_y, values[kBendY] + place);
    store(twist, values[kTwist] + place);
  }
};

template <int kSide>
void pool_cells_of(Rows raw, Rows smoothed, int count, float* out, std::ptrdiff_t layer_step) {
  ColumnPools<kSide> columns;
  for (int y = 0; y < kSide; ++y) columns.raw[y] = raw[y];
  for (int y = -1; y <= kSide; ++y) columns.smoothed[y + 1] = smoothed[y];
  for (int cell = 0; cell < count; cell += kStep) {
    for (int place = 0; place < kSide * std::min(kStep, count - cell); place += kStep) {
      columns.pool_slopes(cell * kSide + place, place);
      columns.pool_bends(cell * kSide + place, place);
    }
    for (const Pooled extreme : {kDarkest, kBrightest, kDarkCrease, kBrightCrease, kDarkSpot, kBrightSpot})
      store(join_runs<kSide>(Greater(), columns.values[extreme]), out + extreme * layer_step + cell);
    for (const Pooled energy : {kRoughness, kSlopeX, kSlopeY, kSlant, kBendX, kBendY, kTwist}) {
      const Vec mean = hn::Abs(join_runs<kSide>(Add(), columns.values[energy])) * all(1.0F / (kSide * kSide));
      store(hn::Sqrt(mean), out + energy * layer_step + cell);
    }
    store(hn::Sqrt(join_runs<kSide>(Greater(), columns.values[kSteepest])), out + kSteepest * layer_step + cell);
  }
}

void pool_cell_row(Rows raw, Rows smoothed, int side, int count, float* out, std::ptrdiff_t layer_step) {
  const auto pool = side == 8   ? pool_cells_of<8>
                    : side == 4 ? pool_cells_of<4>
                    : side == 2 ? pool_cells_of<2>
                                : pool_cells_of<1>;
  pool(raw, smoothed, count, out, layer_step);
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::features::kernels {

HWY_EXPORT(log_luma_8);
void log_luma(const std::uint8_t* pixels, int channels, int count, float gain, float offset, float* out) {
  HWY_DYNAMIC_DISPATCH(log_luma_8)(pixels, channels, count, gain, offset, out);
}

HWY_EXPORT(log_luma_16);
void log_luma(const std::uint16_t* pixels, int channels, int count, float gain, float offset, float* out) {
  HWY_DYNAMIC_DISPATCH(log_luma_16)(pixels, channels, count, gain, offset, out);
}

HWY_EXPORT(smooth_row);
void smooth(Rows raw, int count, float* out) { HWY_DYNAMIC_DISPATCH(smooth_row)(raw, count, out); }

HWY_EXPORT(halve_rows);
void halve(Rows rows, Summary summary, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(halve_rows)(rows, summary, count, out);
}

HWY_EXPORT(mean_runs_of_eight);
void means_of_eight(const float* row, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(mean_runs_of_eight)(row, count, out);
}

HWY_EXPORT(pool_cell_row);
void pool_cells(Rows raw, Rows smoothed, int side, int count, float* out, std::ptrdiff_t layer_step) {
  HWY_DYNAMIC_DISPATCH(pool_cell_row)(raw, smoothed, side, count, out, layer_step);
}

}  // namespace kilnsight::features::kernels
#endif
