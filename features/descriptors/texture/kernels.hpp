#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The vector kernels of texture. Unless one says otherwise, it reads and writes whole vectors, so rows need room
// up to the next multiple of kLanes results.
namespace kilnsight::features::kernels {

inline constexpr int kLanes = 16;
/// `respond` is quickest for this many rows at a time, since they share most of what they read.
inline constexpr int kRowsAtOnce = 4;
/// Measures are stored as 16-bit integers, in this many steps to the unit.
inline constexpr float kFixedPoint = 1024;

/// Rows of a plane, numbered from the one at hand.
struct Rows {
  const float* const* table = nullptr;
  std::ptrdiff_t offset = 0;

  const float* operator[](int row) const { return table[row] + offset; }
};

/// What is pooled over a cell at one scale. A crease is the Hessian's stronger eigenvalue, and a spot its weaker one.
enum Pooled : std::uint8_t {
  kDarkest,
  kBrightest,
  kRoughness,
  kSlopeX,
  kSlopeY,
  kSlant,
  kSteepest,
  kDarkCrease,
  kBrightCrease,
  kDarkSpot,
  kBrightSpot,
  kBendX,
  kBendY,
  kTwist,
  kPooledCount,
};

/// log2(gain * luma + offset) of grey or BGR pixels. Reads exactly `count` of them.
void log_luma(const std::uint8_t* pixels, int channels, int count, float gain, float offset, float* out);
void log_luma(const std::uint16_t* pixels, int channels, int count, float gain, float offset, float* out);

/// One row of a 3 x 3 binomial blur; reads one vector and one row to each side.
void smooth(Rows raw, int count, float* out);

/// The darkest is the negative of the least.
enum class Summary : std::uint8_t { mean, darkest, brightest };

/// Sums up `count` blocks of 2 x 2 values.
void halve(Rows rows, Summary summary, int count, float* out);

/// The means of `count` runs of eight values.
void means_of_eight(const float* row, int count, float* out);

/// Every Pooled measure of `count` cells of `side` values (1, 2, 4 or 8), each measure `layer_step` from the next.
/// `smoothed` needs a margin of one value.
void pool_cells(Rows raw, Rows smoothed, int side, int count, float* out, std::ptrdiff_t layer_step);

/// One term of a sparse filter.
struct Tap {
  int x = 0;
  int y = 0;
  float weight = 0;

  bool operator==(const Tap&) const = default;
};

/// One of a series of sparse filters. Its `shared` taps belong to all that follow it too, and are read only once.
struct FilterInSeries {
  std::vector<Tap> shared;
  std::vector<Tap> own;
};

/// The greatest response, or size of response, of these filters, for one row after another.
void respond(Rows rows, std::span<const FilterInSeries> filters, bool either_sign, int count,
             std::span<float* const> out);

/// Bit k of a code says whether the kth of up to eight filters responds with zero or more.
void sign_codes(Rows rows, std::span<const std::vector<Tap>> filters, int count, std::uint8_t* codes);

/// Added to an energy before it divides or its logarithm is taken.
inline constexpr float kLeastEnergy = 1e-5F;

/// a - b; a²; ln(a), of an energy; the length of (a, b); and c / sqrt(a b), of two energies.
enum class Formula : std::uint8_t { difference, square, logarithm, magnitude, correlation };

/// `gain` times a formula of the rows a, b and c, or as many of them as it needs.
void combine(Formula formula, std::span<const Rows> rows, float gain, int count, float* out);

/// Means over a cell of products of profiles across the grain: the cell's own, the two before it along the grain, and
/// the two after it.
enum GrainProduct : std::uint8_t { kHereHere, kBeforeBefore, kAfterAfter, kBeforeAfter, kChange, kGrainProducts };

/// Every GrainProduct of `count` cells. A cell's profile is eight values of a row for vertical grain, and of a column
/// for horizontal grain.
void multiply_profiles(Rows profiles, bool vertical, int count, float* out, std::ptrdiff_t layer_step);

/// sign(x) log2(1 + |x| / knee) in fixed point.
void compress(const float* values, int count, float knee, std::int16_t* out);

/// Both sides are multiples of eight, and the rows of `values` are `step` apart.
void transpose(const std::int16_t* values, int rows, int columns, std::ptrdiff_t step, std::int16_t* out);

/// For each of `count` measures, the value that `rank` of these cells precede in order. There are under 2^15 cells,
/// and `count` is a multiple of kLanes.
void order_statistics(std::span<const std::int16_t* const> cells, int rank, int count, std::int16_t* out);

struct MeasureGrid {
  const std::int16_t* data = nullptr;
  int rows = 0;
  int columns = 0;
  int depth = 0;
  std::ptrdiff_t row_step = 0;
};

/// For the cells [first, last) of a row: the mean of the first `count` measures over the cells within `radius` (0, 1 or
/// 4), less `baseline`. The grid's border repeats.
void window_means(const MeasureGrid& grid, int radius, int row, int first, int last, int count, const float* baseline,
                  float* out, std::ptrdiff_t out_stride);

}  // namespace kilnsight::features::kernels
