// The kernel that takes a face out of a frame.
#include <algorithm>
#include <array>

#include "registration/removal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "registration/removal_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

using Whole = hn::Vec<Ints>;

// The two bytes at each offset.
HWY_INLINE void gather_pairs(const std::uint8_t* bytes, Whole offsets, Vec& first, Vec& second) {
  const Whole words = hn::GatherOffset(Ints(), reinterpret_cast<const std::int32_t*>(bytes), offsets);
  const Whole low = hn::Set(Ints(), 0xFF);
  first = hn::ConvertTo(Floats(), hn::And(words, low));
  second = hn::ConvertTo(Floats(), hn::And(hn::ShiftRight<8>(words), low));
}

// `x` and `y` are the pixels' places on the face.
template <class Pixel, int kChannels>
HWY_INLINE void remove_from(const PrintBlock& block, Vec x, Vec y, const Pixel* from, Pixel* to) {
  // In this order, a place that is not a number becomes zero.
  x = hn::Min(hn::IfThenElseZero(x > all(0), x), all(block.face_width - 1.01F));
  y = hn::Min(hn::IfThenElseZero(y > all(0), y), all(block.face_height - 1.01F));
  const Whole column = hn::ConvertTo(Ints(), x);
  const Whole row = hn::ConvertTo(Ints(), y);
  const Whole width = hn::Set(Ints(), block.face_width);
  Vec top_left, top_right, bottom_left, bottom_right;
  gather_pairs(block.luma, row * width + column, top_left, top_right);
  gather_pairs(block.luma + block.face_width, row * width + column, bottom_left, bottom_right);
  const Vec right = x - hn::ConvertTo(Floats(), column);
  const Vec lower = y - hn::ConvertTo(Floats(), row);
  const Vec top = hn::MulAdd(right, top_right - top_left, top_left);
  const Vec slope_down = hn::MulAdd(right, bottom_right - bottom_left, bottom_left) - top;
  const Vec slope_across = (top_right - top_left + bottom_right - bottom_left) * all(0.5F);
  const Vec luma = hn::MulAdd(lower, slope_down, top);

  const Vec beyond = hn::Max(hn::Max(all(block.shown_from[0]) - x, x - all(block.shown_to[0])),
                             hn::Max(all(block.shown_from[1]) - y, y - all(block.shown_to[1])));
  const Vec floor =
      hn::MulAdd(hn::Min(hn::Max(beyond, all(0)), all(1)), all(block.unshown_doubt), all(block.ink_floor));
  const float plain_luma = 0.125F * block.plain[0] + 0.5625F * block.plain[1] + 0.3125F * block.plain[2];
  const Vec weight = all(plain_luma + block.ink_floor) /
                     hn::MulAdd(hn::Abs(slope_across) + hn::Abs(slope_down), all(block.edge_doubt), luma + floor);
  const hn::Rebind<Pixel, Floats> tag;
  const auto without = [&](auto seen, Vec expected, int channel) HWY_ATTR {
    const Vec light = all(block.light[channel]);
    const Vec value =
        hn::MulAdd(weight, hn::NegMulAdd(light, expected, to_floats(seen)), light * all(block.plain[channel]));
    return hn::DemoteTo(tag, hn::NearestInt(value));
  };
  if constexpr (kChannels == 1) {
    hn::StoreU(without(hn::LoadU(tag, from), luma, 1), tag, to);
  } else {
    Vec blueness, redness;
    gather_pairs(block.chroma, hn::ShiftRight<1>(row) * width + hn::And(column, hn::Set(Ints(), ~1)), blueness,
                 redness);
    blueness = hn::MulAdd(blueness, all(2), all(-256));
    redness = hn::MulAdd(redness, all(2), all(-256));
    const Vec greenness = hn::MulAdd(blueness, all(-0.125F / 0.5625F), redness * all(-0.3125F / 0.5625F));
    hn::Vec<decltype(tag)> blue, green, red;
    hn::LoadInterleaved3(tag, from, blue, green, red);
    hn::StoreInterleaved3(without(blue, luma + blueness, 0), without(green, luma + greenness, 1),
                          without(red, luma + redness, 2), tag, to);
  }
}

template <class Pixel, int kChannels>
void remove_from_block(const PrintBlock& shared) {
  // A copy, which no store can change.
  const PrintBlock block = shared;
  for (int row = 0; row < block.height; ++row) {
    const auto* from = reinterpret_cast<const Pixel*>(block.from + row * block.from_step);
    auto* to = reinterpret_cast<Pixel*>(block.to + row * block.to_step);
    const auto place = [&](int axis, int column) HWY_ATTR {
      return hn::MulAdd(hn::Iota(Floats(), column), all(block.across[axis]),
                        all(block.start[axis] + row * block.down[axis]));
    };
    int column = 0;
    for (; column + kStep <= block.width; column += kStep)
      remove_from<Pixel, kChannels>(block, place(0, column), place(1, column), from + column * kChannels,
                                    to + column * kChannels);
    if (column == block.width) continue;
    std::array<Pixel, 4 * kLanes> tail{};
    std::copy(from + column * kChannels, from + block.width * kChannels, tail.begin());
    remove_from<Pixel, kChannels>(block, place(0, column), place(1, column), tail.data(), tail.data());
    std::copy_n(tail.begin(), (block.width - column) * kChannels, to + column * kChannels);
  }
}

void remove_block(const PrintBlock& block) {
  if (block.has_16_bits)
    return block.channels == 1 ? remove_from_block<std::uint16_t, 1>(block)
                               : remove_from_block<std::uint16_t, 3>(block);
  return block.channels == 1 ? remove_from_block<std::uint8_t, 1>(block) : remove_from_block<std::uint8_t, 3>(block);
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::features::kernels {

HWY_EXPORT(remove_block);
void remove_print(const PrintBlock& block) { HWY_DYNAMIC_DISPATCH(remove_block)(block); }

}  // namespace kilnsight::features::kernels
#endif
