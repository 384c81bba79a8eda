#include "data.hpp"
#include "kilnsight/fuzzy/bands.hpp"
#include "kilnsight/fuzzy/fuzzify.hpp"
#include "kilnsight/fuzzy/neighbours.hpp"
#include "kilnsight/fuzzy/normaliser.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"
#include "kilnsight/fuzzy/ranking.hpp"

namespace kilnsight::fuzzy {
namespace {

TEST(Normalising, UsesTheTrainingStatisticsAlone) {
  const Matrix training{{1, 0.1}, {3, 0.1}, {8, 0.1}};
  const Matrix later{{15, 2.1}};
  const Normaliser zscore = Normaliser::fit(training, Scaling::zscore);
  EXPECT_TRUE(close(zscore.apply(later), Matrix{{11 / std::sqrt(26.0 / 3), 2}}, 1e-12));
  EXPECT_TRUE(close(zscore.restore(zscore.apply(later)), later, 1e-12));
  EXPECT_TRUE(close(Normaliser::fit(training, Scaling::minmax).apply(later), Matrix{{2, 2}}, 1e-12));
  EXPECT_TRUE(close(Normaliser::fit(training, Scaling::none).apply(later), later, 0));
}

TEST(Fuzzifying, GivesLowMediumAndHigh) {
  Matrix training = Matrix::Constant(101, 2, 7);
  training.col(0).setLinSpaced(0, 100);
  const FuzzifiedFeatures sets = FuzzifiedFeatures::fit(training);
  EXPECT_TRUE(close(sets.apply(Matrix{{-3, 7}, {27.5, 7}, {86, 700}}),
                    Matrix{{1, 0, 0, 0, 1, 0}, {0.5, 0.5, 0, 0, 1, 0}, {0, 0.2, 0.8, 0, 0, 1}}, 1e-12));
  const float sample[] = {27.5F, 7};
  float degrees[6];
  sets.apply(sample, 1, degrees);
  EXPECT_THAT(degrees, testing::ElementsAre(0.5, 0.5, 0, 0, 1, 0));
}

TEST(PrototypeClassifier, SumsMembershipsForEachClass) {
  const Prototypes classifier{.centres = Matrix{{-2}, {2}, {1.5}}, .labels = {0, 0, 1}, .classes = 3};
  const double total = 1 / 4.0 + 1 / 4.0 + 1 / 2.25;
  EXPECT_TRUE(close(classifier.class_memberships(Matrix{{0}}), Matrix{{0.5 / total, 1 / 2.25 / total, 0}}, 1e-12));
  EXPECT_THAT(classifier.nearest(Matrix{{0}}), testing::ElementsAre(2));
}

TEST(PrototypeClassifier, TakesACountForEachClass) {
  const Matrix samples = blobs(Matrix{{0, 0}, {9, 0}, {0, 9}, {9, 9}}, 30, 1).samples;
  std::vector<int> labels(120, 0);
  std::fill(labels.begin() + 90, labels.end() - 1, 1);
  labels.back() = 3;
  const std::optional<int> counts[] = {std::nullopt, 2, 4, 4};
  EXPECT_THAT(Prototypes::fit(samples, labels, counts, {}).labels, testing::ElementsAre(0, 0, 0, 1, 1, 3));
}

TEST(PrototypeClassifier, LeavesTheOverlapOf450SamplesUndecided) {
  const Matrix means{{0, 0}, {2.5, 0}, {1, 9}};
  const Blobs training = blobs(means, 150, 1, 1);
  const Blobs unseen = blobs(means, 150, 1, 2);
  const Normaliser normaliser = Normaliser::fit(training.samples, Scaling::zscore);
  const std::optional<int> counts[] = {4, 4, 4};
  const Matrix degrees = Prototypes::fit(normaliser.apply(training.samples), training.labels, counts, {})
                             .class_memberships(normaliser.apply(unseen.samples));
  const std::vector<int> verdicts = hard_labels(degrees);

  double errors = 0;
  double decided_errors = 0;
  double undecided = 0;
  double in_overlap = 0;
  for (int row = 0; row < 450; ++row) {
    const bool wrong = verdicts[row] != unseen.labels[row];
    errors += wrong;
    if (Bands().of(degrees.row(row).maxCoeff()) != Band::undecided) {
      decided_errors += wrong;
      continue;
    }
    ++undecided;
    in_overlap += unseen.labels[row] < 2 && std::abs(unseen.samples(row, 0) - 1.25) < 1;
  }
  EXPECT_GT(undecided, 15);
  EXPECT_GT(in_overlap / undecided, 0.8);
  EXPECT_LT(decided_errors / (450 - undecided), 0.75 * errors / 450);
}

TEST(ThreeBands, MeetAtTheirLimits) {
  EXPECT_EQ(Bands().of(0.81), Band::automatic);
  EXPECT_EQ(Bands().of(0.8), Band::review);
  EXPECT_EQ(Bands().of(0.6), Band::review);
  EXPECT_EQ(Bands().of(0.59), Band::undecided);
  EXPECT_EQ(Bands().of(std::nan("")), Band::undecided);
}

TEST(NearestNeighbours, MatchAFullSort) {
  const Neighbours classifier{
      .samples = noise(600, 3, 1), .grades = noise(600, 2, 2).cwiseAbs(), .k = 5, .fuzzifier = 1.7};
  const Matrix queries = noise(70, 3, 3);
  const Matrix found = classifier.class_memberships(queries);
  for (int query = 0; query < queries.rows(); ++query) {
    std::map<double, int> by_distance;
    for (int row = 0; row < 600; ++row) by_distance[(classifier.samples.row(row) - queries.row(query)).norm()] = row;
    by_distance.erase(std::next(by_distance.begin(), 5), by_distance.end());
    Vector sum = Vector::Zero(2);
    double weights = 0;
    for (const auto& [distance, row] : by_distance) {
      sum += std::pow(distance, -2 / 0.7) * classifier.grades.row(row);
      weights += std::pow(distance, -2 / 0.7);
    }
    EXPECT_TRUE(close(found.row(query), sum / weights, 1e-12));
  }
}

TEST(NearestNeighbours, TiesGoToTheEarlierRowInAnyBatch) {
  const Neighbours classifier{
      .samples = noise(500, 2, 1).array().round(), .grades = noise(500, 2, 2).cwiseAbs(), .k = 3};
  const Matrix queries = noise(70, 2, 3).array().round() + 0.5;
  const Matrix found = classifier.class_memberships(queries);
  for (int query = 0; query < queries.rows(); ++query)
    EXPECT_TRUE(close(found.row(query), classifier.class_memberships(queries.row(query)), 1e-12));
}

TEST(NearestNeighbours, GiveATrainingSampleItsOwnGrades) {
  const Matrix samples{{0}, {1}, {2}, {10}};
  const int labels[] = {0, 0, 1, 1};
  const Matrix graded = neighbour_grades(samples, labels, 2, 2);
  EXPECT_TRUE(close(graded, Matrix{{0.755, 0.245}, {0.755, 0.245}, {0.49, 0.51}, {0.245, 0.755}}, 1e-12));
  for (const Matrix& grades : {graded, crisp_grades(labels, 2)}) {
    EXPECT_TRUE(close(Neighbours{samples, grades, 9}.class_memberships(samples), grades, 1e-12));
  }
}

TEST(Ranking, FuzzinessFollowsItsDefinitions) {
  const Vector set{{0, 0.2, 0.5, 0.7}};
  EXPECT_NEAR(fuzziness(set, Fuzziness::index), 2 * (0.2 + 0.5 + 0.3) / 4, 1e-12);
  EXPECT_NEAR(fuzziness(set, Fuzziness::entropy), (0.721928 + 1 + 0.881291) / 4, 1e-6);
  EXPECT_NEAR(fuzziness(set, Fuzziness::pi), (0.32 + 1 + 0.68) / 4, 1e-12);
}

TEST(Ranking, ScoresAWorkedCase) {
  const int labels[] = {0, 0, 1, 1};
  const std::vector<FeatureScore> ranking =
      rank_features(Matrix{{0, 5, 1}, {2, 5, 1}, {2, 5, 4}, {4, 5, 4}}, labels, 2);
  EXPECT_THAT(ranking,
              testing::ElementsAre(testing::FieldsAre(2, 1), testing::FieldsAre(0, 0), testing::FieldsAre(1, 0)));
  // Each sample is 1 from the mean of its class, and 1 or 3 (past the spread, √5) from the pooled mean.
  const Matrix apart{{0}, {2}, {4}, {6}};
  EXPECT_NEAR(rank_features(apart, labels, 2)[0].score, 0.5, 1e-12);
}

TEST(Ranking, FindsPlantedFeaturesAtAnyScale) {
  Matrix means = Matrix::Zero(3, 8);
  means.col(5) << 0, 4, 8;
  means.col(2) << 0, 0, 2.5;
  Blobs data = blobs(means, 80, 1);
  data.samples.col(0) *= 1e6;
  data.samples.col(5) *= 1e-6;
  for (const Fuzziness measure : {Fuzziness::index, Fuzziness::entropy, Fuzziness::pi}) {
    const std::vector<FeatureScore> ranking = rank_features(data.samples, data.labels, 3, measure);
    EXPECT_EQ(ranking[0].feature, 5);
    EXPECT_EQ(ranking[1].feature, 2);
    EXPECT_LT(ranking[2].score, 0.05);
  }
  EXPECT_THAT([&] { rank_features(data.samples, std::vector<int>(240, 1), 3); }, refuses("two classes"));
}

}  // namespace
}  // namespace kilnsight::fuzzy
