// The kernels that read pixels and planes.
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

template <class Pixel>
HWY_INLINE Vec luma(const Pixel* pixels, int channels) {
  const hn::Rebind<Pixel, Floats> tag;
  if (channels == 1) return to_floats(hn::LoadU(tag, pixels));
  hn::Vec<decltype(tag)> blue, green, red;
  hn::LoadInterleaved3(tag, pixels, blue, green, red);
  // These weights are exact in binary, so equal channels give exactly the grey value.
  return hn::MulAdd(to_floats(blue), all(0.125F),
                    hn::MulAdd(to_floats(green), all(0.5625F), to_floats(red) * all(0.3125F)));
}

template <class Pixel>
HWY_INLINE void log_luma_of(const Pixel* pixels, int channels, int count, float gain, float offset, float* out) {
  int x = 0;
  for (; x + kStep <= count; x += kStep) {
    store(quick_log2(hn::MulAdd(luma(pixels + x * channels, channels), all(gain), all(offset))), out + x);
  }
  if (x >= count) return;
  std::array<Pixel, 4 * kLanes> tail{};
  std::copy(pixels + x * channels, pixels + count * channels, tail.begin());
  store(quick_log2(hn::MulAdd(luma(tail.data(), channels), all(gain), all(offset))), out + x);
}

void log_luma_8(const std::uint8_t* pixels, int channels, int count, float gain, float offset, float* out) {
  log_luma_of(pixels, channels, count, gain, offset, out);
}

void log_luma_16(const std::uint16_t* pixels, int channels, int count, float gain, float offset, float* out) {
  log_luma_of(pixels, channels, count, gain, offset, out);
}

void smooth_row(const float* row, std::ptrdiff_t stride, int count, float* out) {
  for (int x = 0; x < count; x += kStep) {
    const float* at = row + x;
    const Vec corners =
        (load(at - stride - 1) + load(at - stride + 1)) + (load(at + stride - 1) + load(at + stride + 1));
    const Vec sides = (load(at - stride) + load(at + stride)) + (load(at - 1) + load(at + 1));
    store(hn::MulAdd(corners, all(0.0625F), hn::MulAdd(sides, all(0.125F), load(at) * all(0.25F))), out + x);
  }
}

// The even and the odd ones of the next 2 * kStep values.
HWY_INLINE void load_pairs(const float* from, Vec& even, Vec& odd) {
#if HWY_TARGET == HWY_SCALAR
  even = load(from);
  odd = load(from + 1);
#else
  const Vec low = load(from);
  const Vec high = load(from + kStep);
  even = hn::ConcatEven(Floats(), high, low);
  odd = hn::ConcatOdd(Floats(), high, low);
#endif
}

void halve_rows(const float* row, std::ptrdiff_t stride, int count, float* out) {
  int x = 0;
  for (; x + kStep <= count; x += kStep) {
    Vec a, b, c, d;
    load_pairs(row + 2 * x, a, b);
    load_pairs(row + stride + 2 * x, c, d);
    store(((a + b) + (c + d)) * all(0.25F), out + x);
  }
  for (; x < count; ++x)
    out[x] = ((row[2 * x] + row[2 * x + 1]) + (row[stride + 2 * x] + row[stride + 2 * x + 1])) * 0.25F;
}

// Pools down the columns of a row of cells; two loops, so that the sums stay in registers.
HWY_INLINE void pool_slopes(const float* raw, const float* smoothed, std::ptrdiff_t stride, int side, float* out) {
  Vec darkest = all(-1e9F), brightest = darkest;
  Vec roughness = all(0), slope_x = all(0), slope_y = all(0), slant = all(0), steepest = all(0);
  for (int y = 0; y < side; ++y) {
    const float* at = smoothed + y * stride;
    const Vec band = load(raw + y * stride) - load(at);
    const Vec dx = load(at + 1) - load(at - 1);
    const Vec dy = load(at + stride) - load(at - stride);
    darkest = hn::Max(darkest, hn::Neg(band));
    brightest = hn::Max(brightest, band);
    roughness = hn::MulAdd(band, band, roughness);
    slope_x = hn::MulAdd(dx, dx, slope_x);
    slope_y = hn::MulAdd(dy, dy, slope_y);
    slant = hn::MulAdd(dx, dy, slant);
    steepest = hn::Max(steepest, hn::MulAdd(dx, dx, dy * dy));
  }
  store(darkest, out + kDarkest * stride);
  store(brightest, out + kBrightest * stride);
  store(roughness, out + kRoughness * stride);
  store(slope_x, out + kSlopeX * stride);
  store(slope_y, out + kSlopeY * stride);
  store(slant, out + kSlant * stride);
  store(steepest, out + kSteepest * stride);
}

HWY_INLINE void pool_bends(const float* smoothed, std::ptrdiff_t stride, int side, float* out) {
  Vec dark_crease = all(-1e9F), dark_spot = dark_crease, bright_crease = all(1e9F), bright_spot = bright_crease;
  Vec bend_x = all(0), bend_y = all(0), twist = all(0);
  for (int y = 0; y < side; ++y) {
    const float* at = smoothed + y * stride;
    const Vec xx = hn::NegMulAdd(load(at), all(2), load(at - 1) + load(at + 1));
    const Vec yy = hn::NegMulAdd(load(at), all(2), load(at - stride) + load(at + stride));
    const Vec twice_xy =
        ((load(at - stride - 1) + load(at + stride + 1)) - (load(at - stride + 1) + load(at + stride - 1))) * all(0.5F);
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
  }
  store(dark_crease, out + kDarkCrease * stride);
  store(hn::Neg(bright_crease), out + kBrightCrease * stride);
  store(dark_spot, out + kDarkSpot * stride);
  store(hn::Neg(bright_spot), out + kBrightSpot * stride);
  store(bend_x, out + kBendX * stride);
  store(bend_y, out + kBendY * stride);
  store(twist, out + kTwist * stride);
}

// Joins neighbours in pairs, so that the order of sums does not depend on the number of lanes.
template <class Join>
HWY_INLINE void pool_across(float* row, int side, int count, Join join) {
  for (int width = count * side / 2; width >= count; width /= 2) {
    for (int x = 0; x < width; x += kStep) {
      Vec even, odd;
      load_pairs(row + 2 * x, even, odd);
      store(join(even, odd), row + x);
    }
  }
}

void pool_cell_row(const float* raw, const float* smoothed, std::ptrdiff_t stride, int side, int count, float* out) {
  for (int x = 0; x < count * side; x += kStep) {
    pool_slopes(raw + x, smoothed + x, stride, side, out + x);
    pool_bends(smoothed + x, stride, side, out + x);
  }
  for (const Pooled extreme : {kDarkest, kBrightest, kSteepest, kDarkCrease, kBrightCrease, kDarkSpot, kBrightSpot}) {
    pool_across(out + extreme * stride, side, count, [](Vec a, Vec b) HWY_ATTR { return hn::Max(a, b); });
  }
  const Vec share = all(1.0F / static_cast<float>(side * side));
  for (const Pooled energy : {kRoughness, kSlopeX, kSlopeY, kSlant, kBendX, kBendY, kTwist}) {
    float* row = out + energy * stride;
    pool_across(row, side, count, [](Vec a, Vec b) HWY_ATTR { return a + b; });
    for (int x = 0; x < count; x += kStep) store(hn::Sqrt(hn::Abs(load(row + x)) * share), row + x);
  }
  float* steepest = out + kSteepest * stride;
  for (int x = 0; x < count; x += kStep) store(hn::Sqrt(hn::Abs(load(steepest + x))), steepest + x);
}

void respond_to_taps(const float* row, std::span<const Tap> taps, std::size_t length, bool either_sign, int count,
                     float* out) {
  constexpr int kVectors = 4;
  std::array<float, kVectors * kLanes> tail{};
  for (int x = 0; x < count; x += kVectors * kStep) {
    Vec strongest[kVectors] = {all(-1e9F), all(-1e9F), all(-1e9F), all(-1e9F)};
    for (std::size_t first = 0; first < taps.size(); first += length) {
      Vec sums[kVectors] = {all(0), all(0), all(0), all(0)};
      for (const Tap& tap : taps.subspan(first, length)) {
#pragma GCC unroll 4
        for (int k = 0; k < kVectors; ++k)
          sums[k] = hn::MulAdd(load(row + x + tap.offset + k * kStep), all(tap.weight), sums[k]);
      }
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k) strongest[k] = hn::Max(strongest[k], either_sign ? hn::Abs(sums[k]) : sums[k]);
    }
    const bool whole = x + kVectors * kStep <= count;
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) store(strongest[k], (whole ? out + x : tail.data()) + k * kStep);
    if (!whole) std::copy_n(tail.begin(), count - x, out + x);
  }
}

HWY_INLINE void sum_across_cells(float* row, int count) {
  pool_across(row, 8, count, [](Vec a, Vec b) HWY_ATTR { return a + b; });
}

void profile_cell_row(const float* raw, std::ptrdiff_t stride, int count, float* columns, float* rows,
                      std::ptrdiff_t cell_stride) {
  for (int x = 0; x < 8 * count; x += kStep) {
    Vec sum = all(0);
    for (int y = 0; y < 8; ++y) sum = sum + load(raw + y * stride + x);
    store(sum * all(0.125F), columns + x);
  }
  constexpr int kChunk = 64;
  std::array<float, 4 * kChunk + 2 * kSlack> pairs{};
  for (int y = 0; y < 8; ++y) {
    for (int first = 0; first < count; first += kChunk) {
      const int cells = std::min(kChunk, count - first);
      for (int x = 0; x < 4 * cells; x += kStep) {
        Vec even, odd;
        load_pairs(raw + y * stride + 8 * first + 2 * x, even, odd);
        store((even + odd) * all(0.125F), pairs.data() + x);
      }
      pool_across(pairs.data(), 4, cells, [](Vec a, Vec b) HWY_ATTR { return a + b; });
      for (int cell = 0; cell < cells; ++cell) rows[(first + cell) * cell_stride + y] = pairs[cell];
    }
  }
}

void multiply_profile_rows(std::span<const float* const, 5> rows, int count, float* out, std::ptrdiff_t stride) {
  const Vec share = all(0.125F);
  for (int x = 0; x < 8 * count; x += kStep) {
    const Vec here = load(rows[2] + x);
    const Vec above = load(rows[0] + x) + load(rows[1] + x);
    const Vec below = load(rows[3] + x) + load(rows[4] + x);
    const Vec change = here - load(rows[3] + x);
    store(here * here * share, out + kHereHere * stride + x);
    store(above * above * share, out + kAboveAbove * stride + x);
    store(below * below * share, out + kBelowBelow * stride + x);
    store(above * below * share, out + kAboveBelow * stride + x);
    store(change * change * share, out + kChange * stride + x);
  }
  for (int product = 0; product < kGrainProducts; ++product) sum_across_cells(out + product * stride, count);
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
void smooth(const float* row, std::ptrdiff_t stride, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(smooth_row)(row, stride, count, out);
}

HWY_EXPORT(halve_rows);
void halve(const float* row, std::ptrdiff_t stride, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(halve_rows)(row, stride, count, out);
}

HWY_EXPORT(pool_cell_row);
void pool_cells(const float* raw, const float* smoothed, std::ptrdiff_t stride, int side, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(pool_cell_row)(raw, smoothed, stride, side, count, out);
}

HWY_EXPORT(respond_to_taps);
void respond(const float* row, std::span<const Tap> taps, std::size_t length, bool either_sign, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(respond_to_taps)(row, taps, length, either_sign, count, out);
}

HWY_EXPORT(profile_cell_row);
void profile_cells(const float* raw, std::ptrdiff_t stride, int count, float* columns, float* rows,
                   std::ptrdiff_t cell_stride) {
  HWY_DYNAMIC_DISPATCH(profile_cell_row)(raw, stride, count, columns, rows, cell_stride);
}

HWY_EXPORT(multiply_profile_rows);
void multiply_profiles(std::span<const float* const, 5> rows, int count, float* out, std::ptrdiff_t stride) {
  HWY_DYNAMIC_DISPATCH(multiply_profile_rows)(rows, count, out, stride);
}

}  // namespace kilnsight::features::kernels
#endif
