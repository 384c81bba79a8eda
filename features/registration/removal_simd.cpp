// The kernel that takes a face out of a frame.
#include <algorithm>
#include <array>
#include <cstring>

#include "registration/removal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "registration/removal_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

using Whole = hn::Vec<Ints>;

// The face's values for one row of a block. Plain loads fetch them, since gathers are slow on many processors.
struct FaceRow {
  template <class Value>
  using Row = std::array<Value, kBlockColumns>;
  /// Each pixel's place on the face.
  Row<float> x;
  Row<float> y;
  /// Two neighbouring lumas above it and two below, and its two chromas.
  Row<std::uint16_t> above;
  Row<std::uint16_t> below;
  Row<std::uint16_t> chroma;

  HWY_INLINE void fetch(const PrintBlock& block, int row) {
    Row<std::int32_t> luma_offsets;
    Row<std::int32_t> chroma_offsets;
    const auto place = [&](int axis, int column, int size) HWY_ATTR {
      const Vec along = hn::MulAdd(hn::Iota(Floats(), column), all(block.across[axis]),
                                   all(block.start[axis] + row * block.down[axis]));
      // In this order, a place that is not a number becomes zero.
      return hn::Min(hn::IfThenElseZero(along > all(0), along), all(size - 1.01F));
    };
    const Whole width = hn::Set(Ints(), block.face_width);
    for (int k = 0; k < kBlockColumns; k += kStep) {
      const Vec across = place(0, k, block.face_width);
      const Vec down = place(1, k, block.face_height);
      store(across, &x[k]);
      store(down, &y[k]);
      const Whole column = hn::ConvertTo(Ints(), across);
      const Whole line = hn::ConvertTo(Ints(), down);
      hn::StoreU(line * width + column, Ints(), &luma_offsets[k]);
      hn::StoreU(hn::ShiftRight<1>(line) * width + hn::And(column, hn::Set(Ints(), ~1)), Ints(), &chroma_offsets[k]);
    }
    // On a turned tile each pixel of a row reads another line of the face, so each row asks for some of the next
    // block's.
    constexpr int kInTurn = 8;
    const int next_block = static_cast<int>(kBlockColumns * block.across[1]) / 2 * block.face_width;
    for (int k = row * kInTurn % kBlockColumns, end = k + kInTurn; k < end; ++k) {
      prefetch_after(block.luma + luma_offsets[k], 2 * next_block);
      prefetch_after(block.chroma + chroma_offsets[k], next_block);
    }
#pragma GCC unroll 8
    for (int k = 0; k < kBlockColumns; ++k) {
      std::memcpy(&above[k], block.luma + luma_offsets[k], 2);
      std::memcpy(&below[k], block.luma + luma_offsets[k] + block.face_width, 2);
      std::memcpy(&chroma[k], block.chroma + chroma_offsets[k], 2);
    }
  }
};

HWY_INLINE void split_pairs(const std::uint16_t* pairs, Vec& first, Vec& second) {
  const Whole words = hn::PromoteTo(Ints(), hn::LoadU(hn::Rebind<std::uint16_t, Floats>(), pairs));
  first = hn::ConvertTo(Floats(), hn::And(words, hn::Set(Ints(), 0xFF)));
  second = hn::ConvertTo(Floats(), hn::ShiftRight<8>(words));
}

template <class Pixel, int kChannels>
HWY_INLINE void remove_from(const PrintBlock& block, const FaceRow& face, int column, const Pixel* from, Pixel* to) {
  const Vec x = load(&face.x[column]);
  const Vec y = load(&face.y[column]);
  Vec top_left, top_right, bottom_left, bottom_right;
  split_pairs(&face.above[column], top_left, top_right);
  split_pairs(&face.below[column], bottom_left, bottom_right);
  const Vec right = x - hn::Floor(x);
  const Vec lower = y - hn::Floor(y);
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
    split_pairs(&face.chroma[column], blueness, redness);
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
  FaceRow face;
  for (int row = 0; row < block.height; ++row) {
    const auto* from = reinterpret_cast<const Pixel*>(block.from + row * block.from_step);
    auto* to = reinterpret_cast<Pixel*>(block.to + row * block.to_step);
    face.fetch(block, row);
    int column = 0;
    for (; column + kStep <= block.width; column += kStep)
      remove_from<Pixel, kChannels>(block, face, column, from + column * kChannels, to + column * kChannels);
    if (column == block.width) continue;
    std::array<Pixel, 4 * kLanes> tail{};
    std::copy(from + column * kChannels, from + block.width * kChannels, tail.begin());
    remove_from<Pixel, kChannels>(block, face, column, tail.data(), tail.data());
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
