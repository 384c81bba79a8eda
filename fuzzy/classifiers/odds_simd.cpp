#include "kilnsight/fuzzy/odds.hpp"

#include <algorithm>
#include <limits>

#include "kilnsight/fuzzy/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifiers/odds_simd.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, so that they are read once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// Vectors run across points, since there may be too few prototypes to fill one.
HWY_BEFORE_NAMESPACE();
namespace kilnsight::fuzzy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, Embedding::kWidthStep>;
using Vec = hn::Vec<Floats>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

// A square of `points`, with a vector for each dimension; zero where it reaches past them.
HWY_INLINE void load_transposed(const FloatRows& points, Eigen::Index row, Eigen::Index column, Vec (&square)[kLanes]) {
  const Eigen::Index rows = std::min<Eigen::Index>(kLanes, points.rows() - row);
  const Eigen::Index columns = std::min<Eigen::Index>(kLanes, points.cols() - column);
  const float* from = points.row(row).data() + column;
  Eigen::Index step = points.outerStride();
  float padded[kLanes * kLanes];
  if (rows < kLanes || columns < kLanes) {
    std::ranges::fill(padded, 0.0F);
    for (Eigen::Index k = 0; k < rows; ++k) std::copy_n(from + k * step, columns, padded + k * kLanes);
    from = padded;
    step = kLanes;
  }
#pragma GCC unroll 16
  for (int k = 0; k < kLanes; ++k) square[k] = hn::LoadU(Floats(), from + k * step);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int round = 1; round < kLanes; round *= 2) {
    Vec dealt[kLanes];
#pragma GCC unroll 8
    for (int k = 0; k < kLanes / 2; ++k) {
      dealt[k] = hn::ConcatEven(Floats(), square[2 * k + 1], square[2 * k]);
      dealt[k + kLanes / 2] = hn::ConcatOdd(Floats(), square[2 * k + 1], square[2 * k]);
    }
#pragma GCC unroll 16
    for (int k = 0; k < kLanes; ++k) square[k] = dealt[k];
  }
#endif
}

// Each point's least squared distance over each of its distances: ratios up to one, whose powers cannot overflow.
void ratios_to_nearest(const FloatRows& points, const FloatMatrix& centres, float noise_distance,
                       FloatMatrix::MapType ratios) {
  const Floats tag;
  const Eigen::Index count = centres.rows();
  const Eigen::Index step = ratios.cols();
  for (Eigen::Index first = 0; first < points.rows(); first += kLanes) {
    float* out = ratios.data() + first;
    for (Eigen::Index dimension = 0; dimension < points.cols(); dimension += kLanes) {
      Vec square[kLanes];
      load_transposed(points, first, dimension, square);
      for (Eigen::Index j = 0; j < count; ++j) {
        const float* centre = &centres(j, dimension);
        Vec sum = dimension == 0 ? hn::Zero(tag) : hn::LoadU(tag, out + j * step);
#pragma GCC unroll 16
        for (int k = 0; k < kLanes; ++k) {
          const Vec gap = square[k] - hn::Set(tag, centre[k]);
          sum = hn::MulAdd(gap, gap, sum);
        }
        hn::StoreU(sum, tag, out + j * step);
      }
    }
    hn::StoreU(hn::Set(tag, noise_distance), tag, out + count * step);
    const auto distance = [&](Eigen::Index j) HWY_ATTR {
      return hn::Clamp(hn::LoadU(tag, out + j * step), hn::Set(tag, kLeastDegree<float>),
                       hn::Set(tag, std::numeric_limits<float>::max()));
    };
    Vec least = distance(count);
    for (Eigen::Index j = 0; j < count; ++j) least = hn::Min(least, distance(j));
    for (Eigen::Index j = 0; j <= count; ++j) hn::StoreU(least / distance(j), tag, out + j * step);
  }
}

void sum_sides(const FloatMatrix::MapType& degrees, Eigen::Index of_class_0, float* totals, float* log_odds) {
  const Floats tag;
  for (Eigen::Index first = 0; first < degrees.cols(); first += kLanes) {
    const auto sum = [&](Eigen::Index from, Eigen::Index to) HWY_ATTR {
      Vec total = hn::Zero(tag);
      for (Eigen::Index j = from; j < to; ++j) total = total + hn::LoadU(tag, degrees.row(j).data() + first);
      return total;
    };
    const Vec within = sum(0, of_class_0);
    const Vec against = sum(of_class_0, degrees.rows());
    const Vec odds = against / within;
    hn::StoreU(within + against, tag, totals + first);
    // The logarithm works on bits, and would make a number of what is none.
    hn::StoreU(hn::Log(tag, odds) + (odds - odds), tag, log_odds + first);
  }
}

}  // namespace kilnsight::fuzzy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::fuzzy {
namespace {

Eigen::Index in_whole_vectors(Eigen::Index count) {
  return (count + Embedding::kWidthStep - 1) / Embedding::kWidthStep * Embedding::kWidthStep;
}

}  // namespace

HWY_EXPORT(ratios_to_nearest);
HWY_EXPORT(sum_sides);

PrototypeOdds::PrototypeOdds(const Prototypes& prototypes, float noise_distance)
    : centres_(FloatMatrix::Zero(prototypes.centres.rows(), in_whole_vectors(prototypes.centres.cols()))),
      of_class_0_(std::ranges::count(prototypes.labels, 0)),
      fuzzifier_(prototypes.fuzzifier),
      noise_distance_(noise_distance) {
  centres_.leftCols(prototypes.centres.cols()) = prototypes.centres.cast<float>();
}

void PrototypeOdds::weigh(const FloatRows& points) {
  const Eigen::Index columns = in_whole_vectors(points.rows());
  degrees_.resize((centres_.rows() + 1) * columns);
  FloatMatrix::MapType degrees(degrees_.data(), centres_.rows() + 1, columns);
  totals_.resize(columns);
  log_odds_.resize(columns);
  HWY_DYNAMIC_DISPATCH(ratios_to_nearest)(points, centres_, noise_distance_, degrees);
  raise_degrees(degrees_.data(), degrees_.size(), 1 / (fuzzifier_ - 1));
  HWY_DYNAMIC_DISPATCH(sum_sides)(degrees, of_class_0_, totals_.data(), log_odds_.data());
}

}  // namespace kilnsight::fuzzy
#endif
