#include "kilnsight/fuzzy/refine.hpp"

#include <gtest/gtest.h>

#include <random>

#include "every_target.hpp"
#include "kilnsight/fuzzy/odds.hpp"
#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {
namespace {

FloatMatrix normal_floats(Eigen::Index rows, Eigen::Index columns, std::mt19937& random) {
  FloatMatrix values(rows, columns);
  for (float& value : values.reshaped()) value = std::normal_distribution<float>()(random);
  return values;
}

// The documented loss, one sample and one prototype at a time, in double precision.
double plain_loss(const Embedding& embedding, const Prototypes& prototypes, const FloatMatrix& samples,
                  const std::vector<Target>& targets) {
  double total = 0;
  for (Eigen::Index row = 0; row < samples.rows(); ++row) {
    const Vector units =
        (samples.row(row).cast<double>().lazyProduct(embedding.weights.cast<double>()) + embedding.bias.cast<double>())
            .cwiseMax(0);
    const Vector point = units.lazyProduct(embedding.projection.cast<double>());
    double all = 0, side = 0, own = 0;
    for (Eigen::Index j = 0; j < prototypes.centres.rows(); ++j) {
      const double weight = std::pow((point - prototypes.centres.row(j)).norm(), -2 / (prototypes.fuzzifier - 1));
      all += weight;
      if ((prototypes.labels[j] == 0) == (targets[row].label == 0)) side += weight;
      if (prototypes.labels[j] == targets[row].label) own += weight;
    }
    total -= std::log(side / all + targets[row].doubt) + targets[row].naming * std::log(own / side);
  }
  return total / static_cast<double>(samples.rows());
}

TEST(Dense, MatchesAPlainLoopOnEveryTarget) {
  std::mt19937 random(1);
  for (const auto& size : {std::pair(1, 16), std::pair(5, 32), std::pair(8, 48), std::pair(19, 80)}) {
    const int rows = size.first, width = size.second;
    const FloatMatrix left = normal_floats(7, rows, random);
    const FloatMatrix right = normal_floats(7, width, random);
    const FloatMatrix bias = normal_floats(1, width, random);
    on_every_target([&] {
      FloatMatrix out(rows, width);
      multiply(StridedMatrix{left.data(), 7, rows, rows}.transposed(), right.data(), width, bias.data(), -0.5F,
               out.data());
      for (int cell = 0; cell < rows * width; ++cell) {
        double sum = bias(cell % width);
        for (int k = 0; k < 7; ++k) sum += left(k, cell / width) * right(k, cell % width);
        ASSERT_NEAR(out(cell / width, cell % width), std::max(sum, -0.5), 1e-5);
      }
    });
  }
}

TEST(PrototypeOdds, FollowTheFormulaWhateverTheBatch) {
  std::mt19937 random(2);
  for (const int dimensions : {3, 16, 37}) {
    const Prototypes prototypes{normal_floats(5, dimensions, random).cast<double>(), {0, 0, 1, 2, 2}, 3, 1.5};
    const FloatMatrix points = normal_floats(21, dimensions, random);
    on_every_target([&] {
      PrototypeOdds together(prototypes, 30);
      PrototypeOdds alone(prototypes, 30);
      together.weigh(points);
      for (int point = 0; point < points.rows(); ++point) {
        Vector weights(6);
        weights
            << (prototypes.centres.rowwise() - points.row(point).cast<double>()).rowwise().squaredNorm().transpose(),
            30;
        weights = weights.array().pow(-2);
        EXPECT_NEAR(together.log_odds(point), std::log(weights.tail(4).sum() / weights.head(2).sum()), 1e-5);
        EXPECT_NEAR(together.memberships(point)(5), weights(5) / weights.sum(), 1e-6);
        alone.weigh(points.row(point));
        EXPECT_EQ(alone.log_odds(0), together.log_odds(point));
      }
    });
  }
}

TEST(Refine, GradientMatchesFiniteDifferences) {
  std::mt19937 random(2);
  Embedding embedding = Embedding::random(5, 16, 16, 3);
  Prototypes prototypes{normal_floats(5, 16, random).cast<double>() * 0.3, {0, 0, 1, 2, 2}, 3, 1.25};
  const FloatMatrix samples = normal_floats(6, 5, random);
  const std::vector<Target> targets = {{0, 0, 0},     {0, 0, 0.1F},    {1, 0.5F, 0},
                                       {1, 1, 0.05F}, {2, 0.1F, 0.2F}, {2, 0, 0}};

  const Gradient gradient = membership_gradient(embedding, prototypes, samples, targets);
  const auto expect_slopes = [&](auto& values, const auto& gradients) {
    for (Eigen::Index k = 0; k < values.size(); k += 7) {
      const auto saved = values(k);
      values(k) = saved + 1e-3F;
      const double above = plain_loss(embedding, prototypes, samples, targets);
      values(k) = saved - 1e-3F;
      const double below = plain_loss(embedding, prototypes, samples, targets);
      values(k) = saved;
      EXPECT_NEAR(gradients(k), (above - below) / 2e-3, 2e-3) << "at " << k;
    }
  };
  EXPECT_NEAR(gradient.loss, plain_loss(embedding, prototypes, samples, targets), 1e-4);
  expect_slopes(embedding.weights, gradient.embedding.weights);
  expect_slopes(embedding.bias, gradient.embedding.bias);
  expect_slopes(embedding.projection, gradient.embedding.projection);
  expect_slopes(prototypes.centres, gradient.centres);
}

TEST(Refine, LearnsARingThatTwoPrototypesAloneCannotSeparate) {
  std::mt19937 random(3);
  const FloatMatrix samples = normal_floats(200, 2, random);
  std::vector<Target> targets;
  for (const auto& sample : samples.rowwise()) targets.push_back({sample.norm() > 1.2F ? 1 : 0});
  Embedding embedding = Embedding::random(2, 16, 16, 4);
  Prototypes prototypes{normal_floats(2, 16, random).cast<double>() * 0.1, {0, 1}, 2, 1.2};

  Refiner refiner(embedding, prototypes, 0);
  for (int step = 0; step < 200; ++step) refiner.step(samples, targets, 0.02F);

  const std::vector<int> nearest = prototypes.nearest(embedding.apply(samples).cast<double>());
  int wrong = 0;
  for (std::size_t k = 0; k < nearest.size(); ++k) wrong += nearest[k] != targets[k].label ? 1 : 0;
  EXPECT_LE(wrong, 8);
}

}  // namespace
}  // namespace kilnsight::fuzzy
