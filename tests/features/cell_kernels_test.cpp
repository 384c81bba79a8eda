#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "descriptors/texture/kernels.hpp"
#include "every_target.hpp"

namespace kilnsight::features::kernels {
namespace {

constexpr int kAwkwardCounts[] = {1, 7, 17, 35, 70};
constexpr int kPlaneWidth = 700;

template <class Value>
cv::Mat_<Value> uniform_plane(int rows, int columns, double least, double most, int seed = 1) {
  cv::Mat_<Value> plane(rows, columns);
  cv::RNG(seed).fill(plane, cv::RNG::UNIFORM, least, most);
  return plane;
}

// The rows of a plane, from `origin`.
struct Window {
  std::vector<const float*> table;
  cv::Point origin;

  explicit Window(const cv::Mat1f& plane, cv::Point at = {}) : table(plane.rows), origin(at) {
    for (int y = 0; y < plane.rows; ++y) table[y] = plane[y];
  }
  Rows rows() const { return {&table[origin.y], origin.x}; }
};

template <class Check>
void at_every_count(Check check) {
  on_every_target([&] { std::ranges::for_each(kAwkwardCounts, check); });
}

std::array<double, kPooledCount> pool_plainly(const cv::Mat1f& raw, const cv::Mat1f& s, cv::Rect cell) {
  std::array<double, kPooledCount> pooled{};
  for (const Pooled extreme : {kDarkest, kBrightest, kDarkCrease, kBrightCrease, kDarkSpot, kBrightSpot})
    pooled.at(extreme) = -1e9;
  const auto most = [&](Pooled measure, double value) { pooled.at(measure) = std::max(pooled.at(measure), value); };
  for (int y = cell.y; y < cell.br().y; ++y) {
    for (int x = cell.x; x < cell.br().x; ++x) {
      const double band = raw(y, x) - s(y, x), dx = s(y, x + 1) - s(y, x - 1), dy = s(y + 1, x) - s(y - 1, x);
      const double xx = s(y, x - 1) - 2 * s(y, x) + s(y, x + 1), yy = s(y - 1, x) - 2 * s(y, x) + s(y + 1, x);
      const double xy = (s(y - 1, x - 1) + s(y + 1, x + 1) - s(y - 1, x + 1) - s(y + 1, x - 1)) / 4;
      cv::Vec2d eigenvalues;
      cv::eigen(cv::Matx22d(xx, xy, xy, yy), eigenvalues);
      most(kDarkest, -band);
      most(kBrightest, band);
      most(kSteepest, std::hypot(dx, dy));
      most(kDarkCrease, 2 * eigenvalues[0]);
      most(kBrightCrease, -2 * eigenvalues[1]);
      most(kDarkSpot, 2 * eigenvalues[1]);
      most(kBrightSpot, -2 * eigenvalues[0]);
      pooled[kRoughness] += band * band;
      pooled[kSlopeX] += dx * dx;
      pooled[kSlopeY] += dy * dy;
      pooled[kSlant] += dx * dy;
      pooled[kBendX] += xx * xx;
      pooled[kBendY] += yy * yy;
      pooled[kTwist] += 4 * xy * xy;
    }
  }
  for (const Pooled energy : {kRoughness, kSlopeX, kSlopeY, kSlant, kBendX, kBendY, kTwist}) {
    pooled.at(energy) = std::sqrt(std::abs(pooled.at(energy)) / cell.area());
  }
  return pooled;
}

TEST(CellKernels, LogLuma) {
  at_every_count([](int count) {
    const auto colour = uniform_plane<std::uint8_t>(1, 3 * count, 0, 256);
    const auto grey = uniform_plane<std::uint16_t>(1, count, 0, 65536);
    cv::Mat1f out(2, kPlaneWidth);
    log_luma(colour[0], 3, count, 0.01F, 0.1F, out[0]);
    log_luma(grey[0], 1, count, 1e-4F, 0.1F, out[1]);
    for (int x = 0; x < count; ++x) {
      const double luma = (2 * colour(3 * x) + 9 * colour(3 * x + 1) + 5 * colour(3 * x + 2)) / 16.0;
      EXPECT_NEAR(out(0, x), std::log2(0.01 * luma + 0.1), 3e-5);
      EXPECT_NEAR(out(1, x), std::log2(1e-4 * grey(x) + 0.1), 3e-5);
    }
  });
}

TEST(CellKernels, SmoothAndHalve) {
  const auto plane = uniform_plane<float>(3, kPlaneWidth, -1, 1);
  at_every_count([&](int count) {
    cv::Mat1f out(4, kPlaneWidth);
    smooth(Window(plane, {kLanes, 1}).rows(), count, out[0]);
    halve(Window(plane).rows(), Summary::mean, count, out[1]);
    halve(Window(plane).rows(), Summary::darkest, count, out[2]);
    halve(Window(plane).rows(), Summary::brightest, count, out[3]);
    for (int x = 0; x < count; ++x) {
      EXPECT_NEAR(out(0, x),
                  plane.colRange(kLanes + x - 1, kLanes + x + 2).dot(cv::Matx33f(1, 2, 1, 2, 4, 2, 1, 2, 1)) / 16,
                  1e-6);
      const cv::Mat1f block = plane(cv::Rect(2 * x, 0, 2, 2));
      EXPECT_NEAR(out(1, x), cv::mean(block)[0], 1e-6);
      EXPECT_EQ(out(2, x), -*std::min_element(block.begin(), block.end()));
      EXPECT_EQ(out(3, x), *std::max_element(block.begin(), block.end()));
    }
  });
}

TEST(CellKernels, RespondAndSignCodes) {
  const auto plane = uniform_plane<float>(3, kPlaneWidth, -1, 1);
  const std::vector<Tap> taps{{0, -1, 2}, {1, 0, -1}, {0, 0, 1}, {2, 1, 1}};
  const std::array<std::vector<Tap>, 2> filters{{{taps[0], taps[1]}, {taps[2], taps[3]}}};
  const std::array<FilterInSeries, 2> series{{{{taps[0]}, {taps[1]}}, {{}, {taps[2], taps[3]}}}};
  at_every_count([&](int count) {
    cv::Mat1f out(1, kPlaneWidth);
    cv::Mat1b codes(1, kPlaneWidth);
    respond(Window(plane, {0, 1}).rows(), series, true, count, std::array{out[0]});
    sign_codes(Window(plane, {0, 1}).rows(), filters, count, codes[0]);
    for (int x = 0; x < count; ++x) {
      const float first = 2 * plane(0, x) - plane(1, x + 1), second = plane(1, x) + plane(2, x + 2);
      EXPECT_NEAR(out(x), std::max(std::abs(first), std::abs(2 * plane(0, x) + second)), 1e-6);
      EXPECT_EQ(codes(x), (first >= 0 ? 1 : 0) + (second >= 0 ? 2 : 0));
    }
  });
}

TEST(CellKernels, Formulas) {
  const auto plane = uniform_plane<float>(3, kPlaneWidth, 0, 2);
  const Window a(plane), b(plane, {0, 1}), c(plane, {0, 2});
  at_every_count([&](int count) {
    const auto last_of = [&](Formula formula, const std::vector<Rows>& rows) {
      cv::Mat1f out(1, kPlaneWidth);
      combine(formula, rows, 0.5F, count, out[0]);
      return 2 * out(count - 1);
    };
    const cv::Vec3f at(plane.col(count - 1).clone());
    EXPECT_NEAR(last_of(Formula::difference, {a.rows(), b.rows()}), at[0] - at[1], 1e-6);
    EXPECT_NEAR(last_of(Formula::square, {a.rows()}), at[0] * at[0], 1e-6);
    EXPECT_NEAR(last_of(Formula::logarithm, {a.rows()}), std::log(at[0] + 1e-5), 3e-5);
    EXPECT_NEAR(last_of(Formula::magnitude, {a.rows(), b.rows()}), std::hypot(at[0], at[1]), 1e-6);
    EXPECT_NEAR(last_of(Formula::correlation, {a.rows(), b.rows(), c.rows()}),
                at[2] / std::sqrt((at[0] + 1e-5) * (at[1] + 1e-5)), 1e-5);
  });
}

TEST(CellKernels, PoolCells) {
  const auto raw = uniform_plane<float>(10, kPlaneWidth, -1, 1);
  const auto smoothed = uniform_plane<float>(10, kPlaneWidth, -1, 1, 2);
  at_every_count([&](int count) {
    for (const int side : {1, 2, 4, 8}) {
      cv::Mat1f out(kPooledCount, kPlaneWidth, 0.0F);
      pool_cells(Window(raw, {1, 1}).rows(), Window(smoothed, {1, 1}).rows(), side, count, out[0], kPlaneWidth);
      for (const int cell : {0, count / 2, count - 1}) {
        const auto expected = pool_plainly(raw, smoothed, {1 + cell * side, 1, side, side});
        for (int measure = 0; measure < kPooledCount; ++measure)
          ASSERT_NEAR(out(measure, cell), expected.at(measure), 1e-4) << measure;
      }
    }
  });
}

TEST(CellKernels, ProfilesAndTheirProducts) {
  const auto plane = uniform_plane<float>(8, kPlaneWidth, -1, 1);
  at_every_count([&](int count) {
    cv::Mat1f means(1, kPlaneWidth);
    means_of_eight(plane[5], count, means[0]);
    EXPECT_NEAR(means(count - 1), cv::mean(plane(cv::Rect(8 * count - 8, 5, 8, 1)))[0], 1e-6);
    for (const bool vertical : {true, false}) {
      cv::Mat1f products(kGrainProducts, kPlaneWidth, 0.0F);
      multiply_profiles(Window(plane, vertical ? cv::Point(0, 2) : cv::Point(2, 0)).rows(), vertical, count,
                        products[0], kPlaneWidth);
      for (int cell = 0; cell < count; ++cell) {
        const auto profile = [&](int k) { return vertical ? plane(cv::Rect(8 * cell, k, 8, 1)) : plane.col(cell + k); };
        const cv::Mat before = profile(0) + profile(1), after = profile(3) + profile(4),
                      change = profile(2) - profile(3);
        EXPECT_NEAR(products(kHereHere, cell), profile(2).dot(profile(2)) / 8, 1e-5);
        EXPECT_NEAR(products(kBeforeBefore, cell), before.dot(before) / 8, 1e-5);
        EXPECT_NEAR(products(kAfterAfter, cell), after.dot(after) / 8, 1e-5);
        EXPECT_NEAR(products(kBeforeAfter, cell), before.dot(after) / 8, 1e-5);
        EXPECT_NEAR(products(kChange, cell), change.dot(change) / 8, 1e-5);
      }
    }
  });
}

TEST(CellKernels, Compress) {
  at_every_count([](int count) {
    const auto values = uniform_plane<float>(1, count + kLanes, -2, 2);
    cv::Mat1s out(1, count + kLanes);
    compress(values[0], count, 0.01F, out[0]);
    for (int x = 0; x < count; ++x) {
      EXPECT_NEAR(out(x), std::copysign(std::log2(1 + std::abs(values(x)) / 0.01), values(x)) * kFixedPoint, 0.6);
    }
  });
}

TEST(CellKernels, Transpose) {
  const auto values = uniform_plane<std::int16_t>(16, 32, -9000, 9000);
  on_every_target([&] {
    cv::Mat1s out(24, 16);
    transpose(values[0], 16, 24, 32, out[0]);
    EXPECT_EQ(cv::norm(out, values.colRange(0, 24).t()), 0);
  });
}

TEST(CellKernels, RespondInSeveralRowsAtOnce) {
  constexpr int kRows = kRowsAtOnce + 1;
  const auto plane = uniform_plane<float>(kRows + 1, kPlaneWidth, -1, 1);
  const std::array filters{FilterInSeries{.own = {{0, 0, 2}, {3, 1, -1}}}};
  at_every_count([&](int count) {
    cv::Mat1f out(kRows, kPlaneWidth);
    std::vector<const float*> rows(plane.rows);
    std::vector<float*> out_rows(kRows);
    for (int y = 0; y < plane.rows; ++y) rows[y] = plane[y];
    for (int y = 0; y < kRows; ++y) out_rows[y] = out[y];
    respond({rows.data()}, filters, false, count, out_rows);
    const cv::Rect area(0, 0, count, kRows);
    EXPECT_LT(cv::norm(out(area), 2 * plane(area) - plane(area + cv::Point(3, 1)), cv::NORM_INF), 1e-6);
  });
}

TEST(CellKernels, OrderStatistics) {
  at_every_count([](int count) {
    for (const int depth : {16, 48}) {
      const auto measures = uniform_plane<std::int16_t>(count, depth, -12000, 12000);
      std::vector<const std::int16_t*> cells(measures.rows);
      for (int row = 0; row < measures.rows; ++row) cells[row] = measures[row];
      cv::Mat1s sorted;
      cv::sort(measures, sorted, cv::SORT_EVERY_COLUMN);
      for (const int rank : {0, count / 2, count - 1}) {
        cv::Mat1s found(1, depth);
        order_statistics(cells, rank, depth, found[0]);
        EXPECT_EQ(cv::norm(found, sorted.row(rank)), 0);
      }
    }
  });
}

TEST(CellKernels, WindowMeans) {
  constexpr int kDepth = 16;
  const auto baseline = uniform_plane<float>(1, kDepth, -1, 1);
  at_every_count([&](int columns) {
    const auto measures = uniform_plane<std::int16_t>(6, columns * kDepth, -9000, 9000);
    for (const int reach : {0, 1, 4}) {
      cv::Mat1f out(columns, kDepth);
      window_means({measures[0], 6, columns, kDepth, measures.cols}, reach, 1, columns / 3, columns, 11, baseline[0],
                   out[0], kDepth);
      for (int x = columns / 3; x < columns; ++x) {
        double sum = 0;
        for (int dy = -reach; dy <= reach; ++dy) {
          for (int dx = -reach; dx <= reach; ++dx)
            sum += measures(std::clamp(1 + dy, 0, 5), std::clamp(x + dx, 0, columns - 1) * kDepth + 10);
        }
        EXPECT_NEAR(out(x - columns / 3, 10), sum / std::pow(2 * reach + 1, 2) / kFixedPoint - baseline(10), 1e-5);
      }
    }
  });
}

}  // namespace
}  // namespace kilnsight::features::kernels
