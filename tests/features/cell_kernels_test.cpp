#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "descriptors/texture/kernels.hpp"
#include "every_target.hpp"

namespace kilnsight::features::kernels {
namespace {

constexpr int kAwkwardCounts[] = {1, 7, 9, 19};
constexpr int kPlaneWidth = 240;

template <class Value>
cv::Mat_<Value> uniform_plane(int rows, int columns, double least, double most, int seed = 1) {
  cv::Mat_<Value> plane(rows, columns);
  cv::RNG(seed).fill(plane, cv::RNG::UNIFORM, least, most);
  return plane;
}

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

TEST(CellKernels, SmoothHalveAndRespond) {
  const auto plane = uniform_plane<float>(3, kPlaneWidth, -1, 1);
  const std::array<Tap, 4> taps{{{-kPlaneWidth, 2}, {1, -1}, {0, 1}, {2, 1}}};
  at_every_count([&](int count) {
    cv::Mat1f out(3, kPlaneWidth, 0.25F);
    smooth(&plane(1, 1), kPlaneWidth, count, out[0]);
    halve(plane[0], kPlaneWidth, count, out[1]);
    respond(plane[1], taps, 2, true, count, out[2]);
    for (int x = 0; x < count; ++x) {
      EXPECT_NEAR(out(0, x), plane.colRange(x, x + 3).dot(cv::Matx33f(1, 2, 1, 2, 4, 2, 1, 2, 1)) / 16, 1e-6);
      EXPECT_NEAR(out(1, x), cv::mean(plane(cv::Rect(2 * x, 0, 2, 2)))[0], 1e-6);
      EXPECT_NEAR(out(2, x),
                  std::max(std::abs(2 * plane(0, x) - plane(1, x + 1)), std::abs(plane(1, x) + plane(1, x + 2))), 1e-6);
    }
    EXPECT_EQ(out(1, count), 0.25F);
    EXPECT_EQ(out(2, count), 0.25F);
  });
}

TEST(CellKernels, PoolCells) {
  const auto raw = uniform_plane<float>(10, kPlaneWidth, -1, 1);
  const auto smoothed = uniform_plane<float>(10, kPlaneWidth, -1, 1, 2);
  at_every_count([&](int count) {
    for (const int side : {1, 2, 4, 8}) {
      cv::Mat1f out(kPooledCount, kPlaneWidth, 0.0F);
      pool_cells(&raw(1, 1), &smoothed(1, 1), kPlaneWidth, side, count, out[0]);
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
    cv::Mat1f columns(1, 8 * count);
    cv::Mat1f rows(count, 8);
    cv::Mat1f products(kGrainProducts, kPlaneWidth, 0.0F);
    profile_cells(plane[0], kPlaneWidth, count, columns[0], rows[0], 8);
    multiply_profiles(std::array{plane[0], plane[1], plane[2], plane[3], plane[4]}, count, products[0], kPlaneWidth);
    for (int cell = 0; cell < count; ++cell) {
      const auto row = [&](int y) { return plane(cv::Rect(8 * cell, y, 8, 1)); };
      const cv::Mat above = row(0) + row(1), below = row(3) + row(4), change = row(2) - row(3);
      EXPECT_NEAR(columns(8 * cell + 7), cv::mean(plane.col(8 * cell + 7))[0], 1e-6);
      EXPECT_NEAR(rows(cell, 5), cv::mean(row(5))[0], 1e-6);
      EXPECT_NEAR(products(kHereHere, cell), row(2).dot(row(2)) / 8, 1e-5);
      EXPECT_NEAR(products(kAboveAbove, cell), above.dot(above) / 8, 1e-5);
      EXPECT_NEAR(products(kBelowBelow, cell), below.dot(below) / 8, 1e-5);
      EXPECT_NEAR(products(kAboveBelow, cell), above.dot(below) / 8, 1e-5);
      EXPECT_NEAR(products(kChange, cell), change.dot(change) / 8, 1e-5);
    }
  });
}

TEST(CellKernels, Compress) {
  at_every_count([](int count) {
    const auto values = uniform_plane<float>(1, count, -2, 2);
    cv::Mat1s out(1, count + kLanes);
    compress(values[0], count, 0.01F, out[0]);
    for (int x = 0; x < count; ++x) {
      EXPECT_NEAR(out(x), std::copysign(std::log2(1 + std::abs(values(x)) / 0.01), values(x)) * kFixedPoint, 0.6);
    }
  });
}

TEST(CellKernels, Transpose) {
  const auto values = uniform_plane<std::int16_t>(16, 24, -9000, 9000);
  on_every_target([&] {
    cv::Mat1s out(24, 16);
    transpose(values[0], 16, 24, out[0]);
    EXPECT_EQ(cv::norm(out, values.t()), 0);
  });
}

TEST(CellKernels, Medians) {
  at_every_count([](int count) {
    const auto measures = uniform_plane<std::int16_t>(count + 1, 32, -12000, 12000);
    std::vector<const std::int16_t*> cells(measures.rows);
    for (int row = 0; row < measures.rows; ++row) cells[row] = measures[row];
    cv::Mat1s median(1, 32);
    medians(cells, 32, median[0]);
    cv::Mat1s sorted;
    cv::sort(measures, sorted, cv::SORT_EVERY_COLUMN);
    EXPECT_EQ(cv::norm(median, sorted.row(count / 2)), 0);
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
