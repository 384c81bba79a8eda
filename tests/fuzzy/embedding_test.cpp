#include <random>

#include "data.hpp"
#include "every_target.hpp"
#include "kilnsight/fuzzy/fixed_point_embedding.hpp"

namespace kilnsight::fuzzy {
namespace {

constexpr int kFeatures = 75;
constexpr int kLargest = FixedPointEmbedding::kLargestValue;
using Stored = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix embedded_by_eigen(const Embedding& embedding, const FloatMatrix& samples) {
  const Matrix units = (samples * embedding.weights).cast<double>().rowwise() + embedding.bias.cast<double>();
  return units.cwiseMax(0) * embedding.projection.cast<double>();
}

FloatMatrix uniform(int rows, int columns, float least, float most) {
  std::mt19937 engine(rows);
  return FloatMatrix::NullaryExpr(rows, columns, [&] { return std::uniform_real_distribution(least, most)(engine); });
}

void expect_like_floats(const Embedding& embedding, const Stored& stored, const FloatVector& offset,
                        const FloatVector& gain) {
  const FloatMatrix samples = (stored.leftCols(kFeatures).cast<float>().rowwise() - offset) * gain.asDiagonal();
  const Matrix expected = embedded_by_eigen(embedding, samples);
  const FixedPointEmbedding fixed(embedding, offset, gain);
  EXPECT_LT(fixed.rounding_error(), 1e-3);
  on_every_target([&] {
    FloatMatrix units;
    FloatMatrix points;
    fixed.apply(stored.data(), stored.rows(), stored.cols(), units, points);
    EXPECT_TRUE(close(points.cast<double>(), expected, 1e-3 * expected.cwiseAbs().maxCoeff()));
  });
}

TEST(FixedPointEmbedding, GivesThePointsOfTheEmbeddingItself) {
  Embedding embedding = Embedding::random(kFeatures, 32, 16, 1);
  embedding.bias = uniform(1, 32, -1, 1);
  for (const int rows : {1, 8, 21}) {
    expect_like_floats(embedding, uniform(rows, 80, 4000, 6000).cast<std::int16_t>(), uniform(1, kFeatures, 4900, 5100),
                       uniform(1, kFeatures, 0.001F, 0.01F));
  }
}

TEST(FixedPointEmbedding, DoesNotOverflowWhereEveryValueIsTheLargest) {
  Embedding embedding = Embedding::random(kFeatures, 16, 16, 1);
  embedding.weights = embedding.weights.cwiseAbs();
  Stored stored = Stored::Constant(2, 80, kLargest);
  stored.row(1) *= -1;
  expect_like_floats(embedding, stored, FloatVector::Zero(kFeatures), FloatVector::Ones(kFeatures));
}

TEST(FixedPointEmbedding, SaysWhenOneGainDrownsTheOthers) {
  FloatVector gain = FloatVector::Ones(kFeatures);
  gain(3) = 1e5;
  EXPECT_GT(FixedPointEmbedding(Embedding::random(kFeatures, 16, 16, 1), gain * 0, gain).rounding_error(), 0.1);
}

TEST(Embedding, MixturesAreThePointsOfTheMixedSamples) {
  const FloatMatrix two = uniform(2, 5, -1, 1);
  const std::vector<std::vector<int>> groups = {{0, 3}, {}, {4}};
  FloatMatrix mixed = two.row(0).replicate(4, 1);
  mixed(1, 0) = two(1, 0);
  mixed(1, 3) = two(1, 3);
  mixed(3, 4) = two(1, 4);
  const Embedding embedding = Embedding::random(5, 48, 16, 2);
  on_every_target([&] {
    FloatMatrix units;
    FloatMatrix points;
    embedding.apply_to_mixtures(two.row(0), two.row(1), groups, units, points);
    EXPECT_TRUE(close(points.cast<double>(), embedded_by_eigen(embedding, mixed), 1e-5));
    Embedding().apply_to_mixtures(two.row(0), two.row(1), groups, units, points);
    EXPECT_EQ(points, mixed);
  });
}

}  // namespace
}  // namespace kilnsight::fuzzy
