// The kernels that make one plane of others.
#include <array>
#include <numbers>

#include "descriptors/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descriptors/texture/plane_kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

// The responses in a tile of kRows by kVectors. Eight sums at once keep the multipliers busy.
template <int kRows, int kVectors>
struct ResponseTile {
  static constexpr int kSums = kRows * kVectors;

  static HWY_INLINE void add_taps(Rows rows, std::span<const Tap> taps, Vec (&sums)[kSums]) {
    for (const Tap& tap : taps) {
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        const float* from = rows[tap.y + row] + tap.x;
#pragma GCC unroll 8
        for (int k = row * kVectors; k < (row + 1) * kVectors; ++k, from += kStep)
          sums[k] = hn::MulAdd(load(from), all(tap.weight), sums[k]);
      }
    }
  }

  // From `x` on, as long as whole tiles fit. Returns where it stopped.
  static HWY_INLINE int respond(Rows rows, std::span<const FilterInSeries> filters, bool either_sign, int x, int count,
                                float* const* out) {
    for (; x + (kVectors - 1) * kStep < count; x += kVectors * kStep) {
      const Rows here{rows.table, rows.offset + x};
      Vec strongest[kSums];
      Vec shared[kSums];
      Vec sums[kSums];
#pragma GCC unroll 8
      for (int k = 0; k < kSums; ++k) {
        strongest[k] = all(-1e9F);
        shared[k] = all(0);
      }
      for (const FilterInSeries& filter : filters) {
        add_taps(here, filter.shared, shared);
#pragma GCC unroll 8
        for (int k = 0; k < kSums; ++k) sums[k] = shared[k];
        add_taps(here, filter.own, sums);
#pragma GCC unroll 8
        for (int k = 0; k < kSums; ++k) strongest[k] = hn::Max(strongest[k], either_sign ? hn::Abs(sums[k]) : sums[k]);
      }
#pragma GCC unroll 8
      for (int k = 0; k < kSums; ++k) store(strongest[k], out[k / kVectors] + x + k % kVectors * kStep);
    }
    return x;
  }
};

void respond_to_taps(Rows rows, std::span<const FilterInSeries> filters, bool either_sign, int count,
                     std::span<float* const> out) {
  for (; out.size() >= kRowsAtOnce; out = out.subspan(kRowsAtOnce), rows.table += kRowsAtOnce) {
    const int x = ResponseTile<kRowsAtOnce, 2>::respond(rows, filters, either_sign, 0, count, out.data());
    ResponseTile<kRowsAtOnce, 1>::respond(rows, filters, either_sign, x, count, out.data());
  }
  for (; !out.empty(); out = out.subspan(1), ++rows.table) {
    const int x = ResponseTile<1, 8>::respond(rows, filters, either_sign, 0, count, out.data());
    ResponseTile<1, 1>::respond(rows, filters, either_sign, x, count, out.data());
  }
}

void code_signs(Rows rows, std::span<const std::vector<Tap>> filters, int count, std::uint8_t* codes) {
  const hn::Rebind<std::uint8_t, Floats> bytes;
  for (int x = 0; x < count; x += kStep) {
    Vec code = all(0);
    for (float bit = 1; const std::vector<Tap>& filter : filters) {
      Vec sum = all(0);
      for (const Tap& tap : filter) sum = hn::MulAdd(load(rows[tap.y] + x + tap.x), all(tap.weight), sum);
      code = code + hn::IfThenZeroElse(sum < all(0), all(bit));
      bit *= 2;
    }
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(code)), bytes, codes + x);
  }
}

HWY_INLINE Vec evaluate(Formula formula, Vec a, Vec b, Vec c) {
  switch (formula) {
    case Formula::difference:
      return a - b;
    case Formula::square:
      return a * a;
    case Formula::logarithm:
      return quick_log2(a + all(kLeastEnergy)) * all(std::numbers::ln2_v<float>);
    case Formula::magnitude:
      return hn::Sqrt(hn::MulAdd(a, a, b * b));
    case Formula::correlation:
      break;
  }
  return c / hn::Sqrt((a + all(kLeastEnergy)) * (b + all(kLeastEnergy)));
}

void combine_rows(Formula formula, std::span<const Rows> rows, float gain, int count, float* out) {
  const float* a = rows.front()[0];
  const float* b = rows[rows.size() / 2][0];
  const float* c = rows.back()[0];
  for (int x = 0; x < count; x += kStep)
    store(evaluate(formula, load(a + x), load(b + x), load(c + x)) * all(gain), out + x);
}

// The terms of every GrainProduct, from five profiles in a line along the grain.
template <class Profile, class Take>
HWY_INLINE void multiply_along(const Profile& profile, const Take& take) {
  const Vec here = profile(0);
  const Vec before = profile(-2) + profile(-1);
  const Vec after = profile(1) + profile(2);
  const Vec change = here - profile(1);
  take(kHereHere, here, here);
  take(kBeforeBefore, before, before);
  take(kAfterAfter, after, after);
  take(kBeforeAfter, before, after);
  take(kChange, change, change);
}

void multiply_profile_rows(Rows profiles, bool vertical, int count, float* out, std::ptrdiff_t layer_step) {
  for (int cell = 0; cell < count; cell += kStep) {
    Vec sums[kGrainProducts] = {all(0), all(0), all(0), all(0), all(0)};
    if (vertical) {
      alignas(64) float terms[kGrainProducts][8 * kStep];
      for (int x = 0; x < 8 * kStep; x += kStep) {
        multiply_along([&](int step) HWY_ATTR { return load(profiles[step] + 8 * cell + x); },
                       [&](int product, Vec a, Vec b) HWY_ATTR { store(a * b, terms[product] + x); });
      }
#pragma GCC unroll 5
      for (int product = 0; product < kGrainProducts; ++product) sums[product] = join_runs<8>(Add(), terms[product]);
    } else {
      for (int y = 0; y < 8; ++y) {
        multiply_along([&](int step) HWY_ATTR { return load(profiles[y] + cell + step); },
                       [&](int product, Vec a, Vec b) HWY_ATTR { sums[product] = hn::MulAdd(a, b, sums[product]); });
      }
    }
#pragma GCC unroll 5
    for (int product = 0; product < kGrainProducts; ++product)
      store(sums[product] * all(0.125F), out + product * layer_step + cell);
  }
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::features::kernels {

HWY_EXPORT(respond_to_taps);
void respond(Rows rows, std::span<const FilterInSeries> filters, bool either_sign, int count,
             std::span<float* const> out) {
  HWY_DYNAMIC_DISPATCH(respond_to_taps)(rows, filters, either_sign, count, out);
}

HWY_EXPORT(code_signs);
void sign_codes(Rows rows, std::span<const std::vector<Tap>> filters, int count, std::uint8_t* codes) {
  HWY_DYNAMIC_DISPATCH(code_signs)(rows, filters, count, codes);
}

HWY_EXPORT(combine_rows);
void combine(Formula formula, std::span<const Rows> rows, float gain, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(combine_rows)(formula, rows, gain, count, out);
}

HWY_EXPORT(multiply_profile_rows);
void multiply_profiles(Rows profiles, bool vertical, int count, float* out, std::ptrdiff_t layer_step) {
  HWY_DYNAMIC_DISPATCH(multiply_profile_rows)(profiles, vertical, count, out, layer_step);
}

}  // namespace kilnsight::features::kernels
#endif
