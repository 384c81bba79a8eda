#include "kilnsight/fuzzy/kernels.hpp"

#include <hwy/targets.h>

#include "data.hpp"

namespace kilnsight::fuzzy {
namespace {

/// Runs each test under every instruction set of this processor.
class Kernels : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

constexpr size_t kAwkwardCounts[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 33};
constexpr size_t kAwkwardRows = 19;

template <typename T>
std::vector<T> random_values(size_t size, unsigned seed) {
  const Matrix values = noise(static_cast<int>(size), 1, seed);
  return {values.data(), values.data() + size};
}

template <typename T>
void expect_plain_distances(size_t count, double tolerance) {
  constexpr size_t kDimensions = 5;
  const auto samples = random_values<T>(kAwkwardRows * kDimensions, 1);
  const Matrix centres = noise(static_cast<int>(count), kDimensions, 2);
  std::vector<T> distances(kAwkwardRows * count);
  squared_distances(samples.data(), kAwkwardRows, PackedCentres<T>(centres), distances.data());
  for (size_t index = 0; index < distances.size(); ++index) {
    double expected = 0;
    for (size_t k = 0; k < kDimensions; ++k) {
      expected += std::pow(samples[index / count * kDimensions + k] - centres(index % count, k), 2);
    }
    ASSERT_NEAR(distances[index], expected, tolerance * expected) << count << " centres";
  }
}

template <typename T>
void expect_plain_memberships(size_t count, double m, double tolerance) {
  auto distances = random_values<T>(kAwkwardRows * count, 3);
  for (T& distance : distances) distance = std::exp(2 * distance);
  auto degrees = distances;
  to_memberships(degrees.data(), kAwkwardRows, count, m, degrees.data());
  for (size_t index = 0; index < degrees.size(); ++index) {
    double sum = 0;
    for (size_t k = 0; k < count; ++k) {
      sum += std::pow(double{distances[index]} / distances[index / count * count + k], 1 / (m - 1));
    }
    ASSERT_NEAR(degrees[index], 1 / sum, tolerance / sum + 2 * kLeastDegree<T>) << count << " centres, m " << m;
    ASSERT_TRUE(std::isnormal(degrees[index]));
  }
}

TEST_P(Kernels, DistancesMatchAPlainLoop) {
  for (const size_t count : kAwkwardCounts) {
    expect_plain_distances<float>(count, 1e-5);
    expect_plain_distances<double>(count, 1e-13);
  }
}

TEST_P(Kernels, EvenTinyMembershipsMatchAPlainLoopInRelativeTerms) {
  for (const size_t count : kAwkwardCounts) {
    for (const double m : {1.05, 1.1, 1.13, 1.2, 1.4, 1.5, 2.0, 2.5, 3.0}) {
      expect_plain_memberships<float>(count, m, 3e-5);
      expect_plain_memberships<double>(count, m, 1e-12);
    }
  }
}

TEST_P(Kernels, MembershipsStayFiniteAtTheExtremes) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (const double m : {1 + 1e-12, 1.0001, 1.2, 2.0}) {
    std::vector<float> degrees = {0, 4, 0, 0, 1e30F, 2e30F, kInfinity, kInfinity};
    to_memberships(degrees.data(), 4, 2, m, degrees.data());
    const auto nearer = static_cast<float>(1 / (1 + std::pow(0.5, 1 / (m - 1))));
    const std::vector<float> expected = {1, 0, 0.5, 0.5, nearer, 1 - nearer, 0.5, 0.5};
    EXPECT_THAT(degrees, testing::Pointwise(testing::FloatNear(1e-6F), expected)) << "m " << m;
    EXPECT_THAT(degrees, testing::Each(testing::Gt(std::numeric_limits<float>::min())));
  }
}

TEST_P(Kernels, WeightedSumsMatchAPlainLoop) {
  constexpr size_t kDimensions = 11;
  const auto samples = random_values<double>(kAwkwardRows * kDimensions, 4);
  for (const size_t count : kAwkwardCounts) {
    const auto weights = random_values<double>(kAwkwardRows * count, 5);
    std::vector<double> sums(kDimensions * count);
    weighted_sums(samples.data(), weights.data(), kAwkwardRows, kDimensions, count, sums.data());
    for (size_t index = 0; index < sums.size(); ++index) {
      double expected = 0;
      for (size_t row = 0; row < kAwkwardRows; ++row) {
        expected += samples[row * kDimensions + index / count] * weights[row * count + index % count];
      }
      ASSERT_NEAR(sums[index], expected, 1e-12);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return std::string(hwy::TargetName(target.param)); });

}  // namespace
}  // namespace kilnsight::fuzzy
