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

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
