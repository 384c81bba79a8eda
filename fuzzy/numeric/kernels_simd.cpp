#include "kilnsight/fuzzy/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/kernels_simd.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, so that they are read once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// Vectors run across centres. A row that is no multiple of the vector ends with one that overlaps the one before, and
// a row shorter than a vector takes a narrower one, so nothing is padded or read out of bounds.
HWY_BEFORE_NAMESPACE();
namespace kilnsight::fuzzy::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T, class Kernel>
HWY_INLINE void with_vectors_that_fit(size_t count, const Kernel& kernel) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the tags are one type only on the narrowest targets.
  if (count >= hn::Lanes(hn::ScalableTag<T>())) {
    kernel(hn::ScalableTag<T>());
  } else if (count >= 4) {
    kernel(hn::CappedTag<T, 4>());
  } else if (count > 0) {
    kernel(hn::CappedTag<T, 1>());
  }
}

enum class Summand { squared_difference, product };

/// out[r][c] = Σ_k summand(left[r · row_step + k · inner_step], right[k][c]), four rows at a time.
template <typename T, Summand kSummand>
struct Contraction {
  const T* left;
  size_t row_step;
  size_t inner_step;
  const T* right;
  size_t rows;
  size_t inner;
  size_t count;
  T* out;

  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V add(D d, T scalar, V vector, V sum) {
    if constexpr (kSummand == Summand::product) {
      return hn::MulAdd(hn::Set(d, scalar), vector, sum);
    } else {
      const V difference = hn::Sub(hn::Set(d, scalar), vector);
      return hn::MulAdd(difference, difference, sum);
    }
  }

  template <class D>
  HWY_INLINE void one_row(D d, size_t row, size_t column) const {
    auto sum = hn::Zero(d);
    for (size_t k = 0; k < inner; ++k) {
      sum = add(d, left[row * row_step + k * inner_step], hn::LoadU(d, right + k * count + column), sum);
    }
    hn::StoreU(sum, d, out + row * count + column);
  }

  /// Four rows by two vectors, the second at `other`, so that each load serves several sums.
  template <bool kBoth, class D>
  HWY_INLINE void four_rows(D d, size_t row, size_t column, size_t other) const {
    // Named one by one, since some instruction sets allow no array of vectors.
    auto a0 = hn::Zero(d), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
    for (size_t k = 0; k < inner; ++k) {
      const T* scalars = left + row * row_step + k * inner_step;
      const auto first = hn::LoadU(d, right + k * count + column);
      const auto second = hn::LoadU(d, right + k * count + other);
      a0 = add(d, scalars[0], first, a0);
      b0 = add(d, scalars[0], second, b0);
      a1 = add(d, scalars[row_step], first, a1);
      b1 = add(d, scalars[row_step], second, b1);
      a2 = add(d, scalars[2 * row_step], first, a2);
      b2 = add(d, scalars[2 * row_step], second, b2);
      a3 = add(d, scalars[3 * row_step], first, a3);
      b3 = add(d, scalars[3 * row_step], second, b3);
    }
    store_rows(d, out + row * count + column, count, a0, a1, a2, a3);
    if constexpr (kBoth) store_rows(d, out + row * count + other, count, b0, b1, b2, b3);
  }

  template <class D, class V>
  static HWY_INLINE void store_rows(D d, T* to, size_t step, V v0, V v1, V v2, V v3) {
    hn::StoreU(v0, d, to);
    hn::StoreU(v1, d, to + step);
    hn::StoreU(v2, d, to + 2 * step);
    hn::StoreU(v3, d, to + 3 * step);
  }

  template <class D>
  HWY_NOINLINE void operator()(D d) const {
    const size_t lanes = hn::Lanes(d);
    const size_t last = count - lanes;
    size_t row = 0;
    for (; row + 4 <= rows; row += 4) {
      size_t column = 0;
      for (; column < last; column += 2 * lanes) four_rows<true>(d, row, column, std::min(column + lanes, last));
      if (column < count) four_rows<false>(d, row, last, last);
    }
    for (; row < rows; ++row) {
      for (size_t column = 0; column < count; column += lanes) one_row(d, row, std::min(column, count - lanes));
    }
  }
};

/// Divides each row's least distance by each of its distances: ratios up to one, whose powers cannot overflow.
template <typename T>
struct RatiosToNearest {
  const T* distances;
  size_t rows;
  size_t count;
  T* ratios;

  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const T* from) {
    return hn::Clamp(hn::LoadU(d, from), hn::Set(d, kLeastDegree<T>), hn::Set(d, std::numeric_limits<T>::max()));
  }

  template <class D>
  HWY_NOINLINE void operator()(D d) const {
    const size_t lanes = hn::Lanes(d);
    const size_t last = count - lanes;
    for (size_t row = 0; row < rows; ++row) {
      const T* in = distances + row * count;
      T* out = ratios + row * count;
      const auto tail = load(d, in + last);
      auto least = tail;
      for (size_t column = 0; column < last; column += lanes) least = hn::Min(least, load(d, in + column));
      least = hn::MinOfLanes(d, least);
      for (size_t column = 0; column < last; column += lanes) {
        hn::StoreU(hn::Div(least, load(d, in + column)), d, out + column);
      }
      hn::StoreU(hn::Div(least, tail), d, out + last);
    }
  }
};

template <typename T>
struct RowsToUnitSum {
  T* values;
  size_t rows;
  size_t count;

  template <class D>
  HWY_NOINLINE void operator()(D d) const {
    const size_t lanes = hn::Lanes(d);
    const size_t last = count - lanes;
    const auto overlap = hn::FirstN(d, (lanes - count % lanes) % lanes);
    for (size_t index = 0; index < rows; ++index) {
      T* row = values + index * count;
      const auto tail = hn::LoadU(d, row + last);
      auto sum = hn::IfThenZeroElse(overlap, tail);
      for (size_t column = 0; column < last; column += lanes) sum = hn::Add(sum, hn::LoadU(d, row + column));
      const auto scale = hn::Div(hn::Set(d, T{1}), hn::SumOfLanes(d, sum));
      for (size_t column = 0; column < last; column += lanes) {
        hn::StoreU(hn::Mul(hn::LoadU(d, row + column), scale), d, row + column);
      }
      hn::StoreU(hn::Mul(tail, scale), d, row + last);
    }
  }
};

template <unsigned kExponent>
struct WholePower {
  template <class D, class V>
  HWY_INLINE V operator()(D d, V base) const {
    if constexpr (kExponent == 1) {
      return base;
    } else {
      const V half = WholePower<kExponent / 2>()(d, hn::Mul(base, base));
      return kExponent % 2 == 1 ? hn::Mul(half, base) : half;
    }
  }
};

/// A power of `halves` / 2, by squaring.
struct HalfWholePower {
  unsigned halves;

  template <class D, class V>
  HWY_INLINE V operator()(D d, V base) const {
    V result = halves % 2 == 1 ? hn::Sqrt(base) : hn::Set(d, 1);
    for (unsigned bits = halves / 2; bits != 0; bits /= 2) {
      if (bits % 2 == 1) result = hn::Mul(result, base);
      if (bits > 1) base = hn::Mul(base, base);
    }
    return result;
  }
};

template <typename T>
struct AnyPower {
  T exponent;

  template <class D, class V>
  HWY_INLINE V operator()(D d, V base) const {
    return hn::Exp(d, hn::Mul(hn::Set(d, exponent), hn::Log(d, base)));
  }
};

template <typename T, class Power>
HWY_NOINLINE void raise_each(T* values, size_t size, T least_base, Power power) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  const auto least = hn::Set(d, least_base);
  const size_t whole = size - size % lanes;
  for (size_t index = 0; index < whole; index += lanes) {
    hn::StoreU(power(d, hn::Max(hn::LoadU(d, values + index), least)), d, values + index);
  }
  if (whole == size) return;
  T rest[hn::MaxLanes(d)] = {};
  std::copy(values + whole, values + size, rest);
  hn::StoreU(power(d, hn::Max(hn::LoadU(d, rest), least)), d, rest);
  std::copy_n(rest, size - whole, values + whole);
}

template <typename T>
void raise_all(T* values, size_t size, double exponent) {
  // Past this, the least base would round to one, and all centres would seem equally near.
  exponent = std::min(exponent, 1 / double{std::numeric_limits<T>::epsilon()});
  const T least = std::max(static_cast<T>(std::pow(kLeastDegree<T>, 1 / exponent)), kLeastDegree<T>);
  const double halves = std::round(2 * exponent);
  constexpr double kMostHalves = 128;
  if (halves > kMostHalves || std::abs(2 * exponent - halves) > 16 * std::numeric_limits<T>::epsilon() * exponent) {
    return raise_each(values, size, least, AnyPower<T>{static_cast<T>(exponent)});
  }
  switch (static_cast<unsigned>(halves)) {
    case 2:
      return raise_each(values, size, least, WholePower<1>());
    case 4:
      return raise_each(values, size, least, WholePower<2>());
    case 10:
      return raise_each(values, size, least, WholePower<5>());
    default:
      return raise_each(values, size, least, HalfWholePower{static_cast<unsigned>(halves)});
  }
}

template <typename T>
void distances_of(const T* samples, size_t rows, const PackedCentres<T>& centres, T* distances) {
  with_vectors_that_fit<T>(centres.count, Contraction<T, Summand::squared_difference>{
                                              samples, centres.dimensions, 1, centres.transposed.data(), rows,
                                              centres.dimensions, centres.count, distances});
}

template <typename T>
void memberships_of(const T* distances, size_t rows, size_t count, double m, T* memberships) {
  with_vectors_that_fit<T>(count, RatiosToNearest<T>{distances, rows, count, memberships});
  raise_all(memberships, rows * count, 1 / (m - 1));
  with_vectors_that_fit<T>(count, RowsToUnitSum<T>{memberships, rows, count});
}

// Highway 1.0 dispatches by a plain name, so each instance of a template gets one.
constexpr auto& float_distances = distances_of<float>;
constexpr auto& double_distances = distances_of<double>;
constexpr auto& float_memberships = memberships_of<float>;
constexpr auto& double_memberships = memberships_of<double>;
constexpr auto& float_powers = raise_all<float>;
constexpr auto& double_powers = raise_all<double>;

void standardise_rows(const float* values, size_t rows, size_t step, size_t count, const float* offsets,
                      const float* gains, float* out) {
  with_vectors_that_fit<float>(count, [=](auto d) HWY_ATTR {
    const size_t lanes = hn::Lanes(d);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t column = 0; column < count; column += lanes) {
        const size_t at = std::min(column, count - lanes);
        const auto centred = hn::LoadU(d, values + row * step + at) - hn::LoadU(d, offsets + at);
        hn::StoreU(centred * hn::LoadU(d, gains + at), d, out + row * count + at);
      }
    }
  });
}

void double_sums(const double* samples, const double* weights, size_t rows, size_t dimensions, size_t count,
                 double* sums) {
  with_vectors_that_fit<double>(
      count, Contraction<double, Summand::product>{samples, 1, dimensions, weights, dimensions, rows, count, sums});
}

}  // namespace kilnsight::fuzzy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::fuzzy {

HWY_EXPORT(float_distances);
HWY_EXPORT(double_distances);
HWY_EXPORT(float_memberships);
HWY_EXPORT(double_memberships);
HWY_EXPORT(float_powers);
HWY_EXPORT(double_powers);
HWY_EXPORT(standardise_rows);
HWY_EXPORT(double_sums);

void squared_distances(const float* samples, size_t rows, const PackedCentres<float>& centres, float* distances) {
  HWY_DYNAMIC_DISPATCH(float_distances)(samples, rows, centres, distances);
}

void squared_distances(const double* samples, size_t rows, const PackedCentres<double>& centres, double* distances) {
  HWY_DYNAMIC_DISPATCH(double_distances)(samples, rows, centres, distances);
}

void to_memberships(const float* distances, size_t rows, size_t count, double m, float* memberships) {
  HWY_DYNAMIC_DISPATCH(float_memberships)(distances, rows, count, m, memberships);
}

void to_memberships(const double* distances, size_t rows, size_t count, double m, double* memberships) {
  HWY_DYNAMIC_DISPATCH(double_memberships)(distances, rows, count, m, memberships);
}

void standardise(const float* values, size_t rows, size_t step, size_t count, const float* offsets, const float* gains,
                 float* out) {
  HWY_DYNAMIC_DISPATCH(standardise_rows)(values, rows, step, count, offsets, gains, out);
}

void raise_degrees(float* degrees, size_t size, double exponent) {
  HWY_DYNAMIC_DISPATCH(float_powers)(degrees, size, exponent);
}

void raise_degrees(double* degrees, size_t size, double exponent) {
  HWY_DYNAMIC_DISPATCH(double_powers)(degrees, size, exponent);
}

void weighted_sums(const double* samples, const double* weights, size_t rows, size_t dimensions, size_t count,
                   double* sums) {
  HWY_DYNAMIC_DISPATCH(double_sums)(samples, weights, rows, dimensions, count, sums);
}

}  // namespace kilnsight::fuzzy
#endif
