#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The vector kernels of cell texture. Unless one says otherwise, it may read and write up to kSlack values past
// `count`.
namespace kilnsight::features::kernels {

inline constexpr int kLanes = 8;
inline constexpr int kSlack = 4 * kLanes;
/// Measures are stored as 16-bit integers, in this many steps to the unit.
inline constexpr float kFixedPoint = 1024;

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

/// One row of a 3 x 3 binomial blur; reads one value and one row to each side.
void smooth(const float* row, std::ptrdiff_t stride, int count, float* out);

/// The means of 2 x 2 blocks of `row` and the next. Writes exactly `count`, a multiple of kLanes or not.
void halve(const float* row, std::ptrdiff_t stride, int count, float* out);

/// Every Pooled measure of `count` cells of `side` values (1, 2, 4 or 8), one measure in each row of `out`.
/// `smoothed` needs a margin of one value; rows of `out` are `stride` apart too, and serve as scratch.
void pool_cells(const float* raw, const float* smoothed, std::ptrdiff_t stride, int side, int count, float* out);

/// sign(x) log2(1 + |x| / knee) in fixed point. Reads exactly `count`, and writes up to the next multiple of kLanes.
void compress(const float* values, int count, float knee, std::int16_t* out);

/// Both sides are multiples of kLanes.
void transpose(const std::int16_t* values, int rows, int columns, std::int16_t* out);

/// The lower median of each of `count` measures, over these cells. Reads and writes whole vectors of 2 * kLanes.
void medians(std::span<const std::int16_t* const> cells, int count, std::int16_t* out);

/// One term of a sparse filter.
struct Tap {
  std::ptrdiff_t offset = 0;
  float weight = 0;
};

/// The greatest response, or size of response, of the filters in `taps`, each `length` long. Writes exactly `count`.
void respond(const float* row, std::span<const Tap> taps, std::size_t length, bool either_sign, int count, float* out);

/// For a row of `count` cells of 8 x 8 values: the mean of each column, and the means of each cell's rows, side by
/// side, and `cell_stride` from the next cell's. Writes no more than that.
void profile_cells(const float* raw, std::ptrdiff_t stride, int count, float* columns, float* rows,
                   std::ptrdiff_t cell_stride);

/// Means over a cell of products of column profiles: the cell's own, the two above it, and the two below it.
enum GrainProduct : std::uint8_t { kHereHere, kAboveAbove, kBelowBelow, kAboveBelow, kChange, kGrainProducts };

/// Every GrainProduct of `count` cells, from five rows of profiles; rows of `out` serve as scratch.
void multiply_profiles(std::span<const float* const, 5> rows, int count, float* out, std::ptrdiff_t stride);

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
