#include "kilnsight/fuzzy/discriminant.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kilnsight::fuzzy::discriminant_test {
namespace {

/// Classes that lie `apart` in their first feature, among many features of noise.
struct Classes {
  Matrix samples;
  std::vector<int> labels;

  Classes(int each, int features, double apart, unsigned seed) : samples(2 * each, features) {
    std::mt19937 engine(seed);
    std::normal_distribution<double> noise;
    for (double& value : samples.reshaped()) value = noise(engine);
    for (int row = 0; row < samples.rows(); ++row) samples(row, 0) += apart * labels.emplace_back(row % 2);
  }
};

TEST(Discriminant, FindsOneTellingFeatureAmongFarMoreThanItHasSamples) {
  const Classes training(8, 150, 12, 1);
  const Discriminant fitted = Discriminant::fit(training.samples, training.labels, Vector::Constant(150, 0.5));
  const Classes test(100, 150, 12, 2);
  int sure_and_right = 0;
  for (int row = 0; row < test.samples.rows(); ++row)
    sure_and_right += fitted.memberships(test.samples.row(row))(test.labels[row]) > 0.8 ? 1 : 0;
  EXPECT_GT(sure_and_right, 190);

  const Vector between = fitted.memberships(training.samples.colwise().mean());
  EXPECT_NEAR(between(0), 0.5, 1e-6);
  EXPECT_NEAR(between.sum(), 1, 1e-12);
  EXPECT_THROW(fitted.memberships(Vector::Zero(3)), std::invalid_argument);
}

TEST(Discriminant, OverlappingClassesReachTheBayesRateAndLeaveNoSampleSure) {
  const Classes training(300, 5, 1, 1);
  const Discriminant fitted = Discriminant::fit(training.samples, training.labels, Vector::Constant(5, 0.01));
  const Classes test(1000, 5, 1, 2);
  double right = 0;
  for (int row = 0; row < test.samples.rows(); ++row) {
    const double own = fitted.memberships(test.samples.row(row))(test.labels[row]);
    right += own > 0.5 ? 1.0 / 2000 : 0;
    EXPECT_LT(own, 0.9);
  }
  // The normal distribution's share below one half.
  EXPECT_NEAR(right, 0.691, 0.03);
}

}  // namespace
}  // namespace kilnsight::fuzzy::discriminant_test
