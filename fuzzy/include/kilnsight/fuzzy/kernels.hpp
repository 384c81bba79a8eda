#pragma once

#include <cstddef>
#include <vector>

// The inner loops of every method, for float and double, compiled for several instruction sets and chosen at run time.
// All arrays are contiguous and row-major, need no alignment or padding, and hold no NaN. No call allocates.
namespace kilnsight::fuzzy {

/// Centres laid out for squared_distances: prepare once, and use from any thread.
template <typename T>
struct PackedCentres {
  PackedCentres() = default;

  /// From any Eigen matrix with one centre in each row.
  template <typename Rows>
  explicit PackedCentres(const Rows& centres) : count(centres.rows()), dimensions(centres.cols()) {
    transposed.reserve(count * dimensions);
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
      for (std::size_t centre = 0; centre < count; ++centre) {
        transposed.push_back(static_cast<T>(centres(centre, dimension)));
      }
    }
  }

  std::size_t count = 0;
  std::size_t dimensions = 0;
  std::vector<T> transposed;
};

/// From `rows` × dimensions samples to `rows` × count squared Euclidean distances.
void squared_distances(const float* samples, std::size_t rows, const PackedCentres<float>& centres, float* distances);
void squared_distances(const double* samples, std::size_t rows, const PackedCentres<double>& centres,
                       double* distances);

/// Smaller powers are raised to this, so that a logarithm stays finite and no denormal number slows the arithmetic.
template <typename T>
inline constexpr T kLeastDegree = static_cast<T>(sizeof(T) == sizeof(float) ? 1e-30 : 1e-200);

/// u_j = 1 / Σ_k (d_j² / d_k²)^(1/(m−1)) for each row of `count` squared distances; `memberships` may be `distances`.
/// Accurate in relative terms down to kLeastDegree, and never zero. Fastest where 1/(m−1) is whole: m = 2, 1.5, 1.2 ...
void to_memberships(const float* distances, std::size_t rows, std::size_t count, double m, float* memberships);
void to_memberships(const double* distances, std::size_t rows, std::size_t count, double m, double* memberships);

/// Raises degrees from 0 to 1 to a positive power, in place.
void raise_degrees(float* degrees, std::size_t size, double exponent);
void raise_degrees(double* degrees, std::size_t size, double exponent);

/// (value − offset) · gain for `rows` × `count` values, whose rows start `step` apart, into contiguous ones.
void standardise(const float* values, std::size_t rows, std::size_t step, std::size_t count, const float* offsets,
                 const float* gains, float* out);

/// sums[d][j] = Σ_i samples[i][d] · weights[i][j], from `rows` × `dimensions` samples and `rows` × `count` weights.
void weighted_sums(const double* samples, const double* weights, std::size_t rows, std::size_t dimensions,
                   std::size_t count, double* sums);

}  // namespace kilnsight::fuzzy
