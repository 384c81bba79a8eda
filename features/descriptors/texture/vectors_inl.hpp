// What the kernels share. Highway's toggle stands in for an include guard, since each instruction set needs its copy.
#if defined(KILNSIGHT_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILNSIGHT_VECTORS_INL
#undef KILNSIGHT_VECTORS_INL
#else
#define KILNSIGHT_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "descriptors/texture/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kLanes>;
using Ints = hn::RebindToSigned<Floats>;
using Shorts = hn::Rebind<std::int16_t, Floats>;
using Vec = hn::Vec<Floats>;
constexpr int kStep = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE Vec all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vec values, float* to) { hn::StoreU(values, Floats(), to); }

// A loop that does much with each value does not run far enough ahead for the processor to fetch memory in time.
HWY_INLINE void prefetch_after(const void* place, std::ptrdiff_t bytes = 4096) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the place may lie past the array, where no pointer may.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes));
}

template <class Whole>
HWY_INLINE Vec to_floats(Whole values) {
  return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), values));
}

// Within 2e-5 for positive numbers: the exponent's bits, and a polynomial in the mantissa.
HWY_INLINE Vec quick_log2(Vec x) {
  const auto bits = hn::BitCast(Ints(), x);
  const Vec exponent = hn::ConvertTo(Floats(), hn::ShiftRight<23>(bits)) - all(127);
  const Vec t = hn::Or(hn::BitCast(Floats(), hn::And(bits, hn::Set(Ints(), 0x7FFFFF))), all(1)) - all(1);
  Vec sum = hn::MulAdd(t, all(0.04638F), all(-0.19627F));
  sum = hn::MulAdd(t, sum, all(0.41759F));
  sum = hn::MulAdd(t, sum, all(-0.70966F));
  sum = hn::MulAdd(t, sum, all(1.44196F));
  return hn::MulAdd(t, sum, exponent);
}

struct Add {
  HWY_INLINE Vec operator()(Vec a, Vec b) const { return a + b; }
};
struct Greater {
  HWY_INLINE Vec operator()(Vec a, Vec b) const { return hn::Max(a, b); }
};

// One lane for each run of kSide values in the next kSide vectors, which `vector_at` gives by their first value's
// place. Neighbours are joined in pairs, so that the order of a sum does not depend on the number of lanes.
template <int kSide, class Join, class VectorAt>
HWY_INLINE Vec join_runs(Join join, int first, const VectorAt& vector_at) {
  if constexpr (kSide == 1) {
    return vector_at(first);
  } else {
    const Vec low = join_runs<kSide / 2>(join, first, vector_at);
    const Vec high = join_runs<kSide / 2>(join, first + kSide / 2 * kStep, vector_at);
#if HWY_TARGET == HWY_SCALAR
    return join(low, high);
#else
    return join(hn::ConcatEven(Floats(), high, low), hn::ConcatOdd(Floats(), high, low));
#endif
  }
}

template <int kSide, class Join>
HWY_INLINE Vec join_runs(Join join, const float* values) {
  return join_runs<kSide>(join, 0, [values](int x) HWY_ATTR { return load(values + x); });
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
