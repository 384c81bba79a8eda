#include "kilnsight/fuzzy/cluster.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "data.hpp"
#include "kilnsight/fuzzy/outliers.hpp"
#include "kilnsight/fuzzy/validity.hpp"

namespace kilnsight::fuzzy {
namespace {

constexpr Method kAllMethods[] = {Method::fcm, Method::afc, Method::pcm};

Matrix two_blobs() { return blobs(Matrix{{0, 0}, {8, 0}}, 60, 1).samples; }

/// The value of `formula(sample, centre, d²)` for every pair.
template <typename Formula>
Matrix for_each_pair(const Matrix& samples, const Matrix& centres, Formula formula) {
  Matrix values(samples.rows(), centres.rows());
  for (int i = 0; i < samples.rows(); ++i) {
    for (int j = 0; j < centres.rows(); ++j)
      values(i, j) = formula(i, j, (samples.row(i) - centres.row(j)).squaredNorm());
  }
  return values;
}

Matrix weighted_means(const Matrix& samples, const Matrix& memberships, double m) {
  Matrix centres = Matrix::Zero(memberships.cols(), samples.cols());
  for (int j = 0; j < centres.rows(); ++j) {
    double total = 0;
    for (int i = 0; i < samples.rows(); ++i) {
      centres.row(j) += std::pow(memberships(i, j), m) * samples.row(i);
      total += std::pow(memberships(i, j), m);
    }
    centres.row(j) /= total;
  }
  return centres;
}

TEST(Fcm, OneStepGivesTheWorkedValues) {
  const Clustering result = cluster(
      Matrix{{0}, {5}, {10}}, {.max_iterations = 1, .first_memberships = Matrix{{0.7, 0.3}, {0.5, 0.5}, {0.2, 0.8}}});
  EXPECT_TRUE(close(result.centres, Matrix{{2.1154}, {7.8061}}, 5e-5));
  EXPECT_TRUE(close(result.memberships.col(0), Matrix{{0.9316}, {0.4862}, {0.0719}}, 5e-5));
  EXPECT_EQ(result.iterations, 1);
  EXPECT_FALSE(result.converged);
}

TEST(Fcm, FollowsScikitFuzzyFromTheSameStart) {
  for (const std::string m : {"1.3", "2"}) {
    const Clustering result = cluster(reference("samples"), {.clusters = 3,
                                                             .fuzzifier = std::stod(m),
                                                             .max_iterations = 5,
                                                             .tolerance = 0,
                                                             .first_memberships = reference("first_memberships")});
    EXPECT_TRUE(close(result.centres, reference("skfuzzy_centres_" + m), 1e-7));
    EXPECT_TRUE(close(result.memberships, reference("skfuzzy_memberships_" + m), 1e-7));
    EXPECT_NEAR(validity(result).partition_coefficient, reference("skfuzzy_partition_coefficient_" + m)(0, 0), 1e-7);
  }
}

TEST(Fcm, EndsWhereE1071Does) {
  for (const std::string m : {"1.3", "2"}) {
    const Clustering result = cluster(
        reference("samples"), {.clusters = 3, .fuzzifier = std::stod(m), .first_centres = reference("first_centres")});
    EXPECT_TRUE(result.converged);
    EXPECT_TRUE(close(result.centres, reference("e1071_centres_" + m), 1e-5));
    EXPECT_TRUE(close(result.memberships, reference("e1071_memberships_" + m), 1e-5));
  }
}

TEST(Fcm, ObjectiveAndXieBeniFollowTheirDefinitions) {
  const Matrix samples = two_blobs();
  const Clustering result = cluster(samples, {.fuzzifier = 1.7});
  const double objective = for_each_pair(samples, result.centres, [&](int i, int j, double distance) {
                             return std::pow(result.memberships(i, j), 1.7) * distance;
                           }).sum();
  EXPECT_NEAR(result.objective, objective, 1e-9);
  const double separation = (result.centres.row(0) - result.centres.row(1)).squaredNorm();
  EXPECT_NEAR(validity(result).xie_beni, objective / (120 * separation), 1e-12);
}

TEST(Fcm, EachStepLowersTheObjective) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const Matrix samples = noise(50, 3, seed);
    double last = std::numeric_limits<double>::infinity();
    for (int steps = 1; steps <= 6; ++steps) {
      const Clustering result =
          cluster(samples, {.clusters = 4, .start = Start::random, .max_iterations = steps, .seed = seed});
      EXPECT_LT(result.objective, last);
      EXPECT_TRUE(close(result.memberships.rowwise().sum(), Matrix::Ones(50, 1), 1e-12));
      last = result.objective;
    }
  }
}

TEST(Fcm, RestartsKeepTheLowestObjective) {
  const Matrix samples = blobs(Matrix{{0, 0}, {9, 0}, {0, 9}, {9, 9}, {30, 0}, {30, 9}}, 10, 0.5).samples;
  const double best = cluster(samples, {.clusters = 6, .fuzzifier = 1.2}).objective;
  int stuck_alone = 0;
  for (unsigned seed = 1; seed <= 5; ++seed) {
    ClusterOptions options{.clusters = 6, .fuzzifier = 1.2, .start = Start::random, .seed = seed};
    stuck_alone += cluster(samples, options).objective > 2 * best;
    options.restarts = 20;
    EXPECT_NEAR(cluster(samples, options).objective, best, 1e-6);
  }
  EXPECT_GT(stuck_alone, 0);
}

TEST(Afc, EndsAtAFixedPointOfItsEquations) {
  const Matrix samples = two_blobs();
  const Clustering result = cluster(samples, {.method = Method::afc, .fuzzifier = 1.8, .tolerance = 1e-10});
  const Matrix weights = for_each_pair(samples, result.centres, [&](int, int, double distance) {
    return std::pow(1 / std::max(distance, result.distance_floor), 1 / 0.8);
  });
  EXPECT_TRUE(close(result.memberships, 120 * weights / weights.sum(), 1e-10));
  EXPECT_TRUE(close(result.centres, weighted_means(samples, result.memberships, 1.8), 1e-7));
  EXPECT_GT(result.memberships.maxCoeff(), 1);
  EXPECT_EQ(normalised_memberships(result, Method::afc).maxCoeff(), 1);
}

TEST(Afc, OutliersMoveItsCentresLessThanFcms) {
  const Matrix clean = two_blobs();
  Matrix dirty(126, 2);
  dirty << clean, blobs(Matrix{{4, 14}}, 6, 2).samples;
  const auto shift = [&](Method method) {
    const ClusterOptions options{.method = method, .first_centres = Matrix{{0, 0}, {8, 0}}};
    return (cluster(dirty, options).centres - cluster(clean, options).centres).norm();
  };
  EXPECT_LT(shift(Method::afc), shift(Method::fcm) / 4);
}

TEST(Pcm, EndsAtAFixedPointOfItsEquations) {
  const Matrix samples = two_blobs();
  const Clustering fcm = cluster(samples, {.fuzzifier = 1.6, .tolerance = 1e-10});
  const Clustering result = cluster(samples, {.method = Method::pcm, .fuzzifier = 1.6, .tolerance = 1e-10});
  const Matrix pulls = fcm.memberships.array().pow(1.6);
  const Matrix scatter = for_each_pair(samples, fcm.centres, [&](int i, int j, double d) { return pulls(i, j) * d; });
  const Vector spreads = scatter.colwise().sum().cwiseQuotient(pulls.colwise().sum());
  const Matrix expected = for_each_pair(samples, result.centres, [&](int, int j, double distance) {
    return 1 / (1 + std::pow(distance / spreads[j], 1 / 0.6));
  });
  EXPECT_TRUE(close(result.spreads, spreads, 1e-10));
  EXPECT_TRUE(close(result.memberships, expected, 1e-10));
  EXPECT_TRUE(close(result.centres, weighted_means(samples, expected, 1.6), 1e-7));
}

TEST(Outliers, EveryMethodListsAFarSampleFirstAndFewOthers) {
  Matrix samples = two_blobs();
  samples.row(17) << 4, 9;
  for (const Method method : kAllMethods) {
    const ClusterOptions options{.method = method};
    const std::vector<int> found = outliers(belonging(samples, cluster(samples, options), options));
    ASSERT_THAT(found.size(), testing::AllOf(testing::Ge(1), testing::Le(8)));
    EXPECT_EQ(found.front(), 17);
  }
}

TEST(Clustering, IsTheSameAtAnyThreadCount) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 4);
  const Matrix samples = noise(5000, 5);
  for (const Method method : kAllMethods) {
    const auto with_threads = [&](int threads) {
      return tbb::task_arena(threads).execute(
          [&] { return cluster(samples, {.clusters = 6, .method = method, .max_iterations = 8}); });
    };
    const Clustering one = with_threads(1);
    const Clustering four = with_threads(4);
    EXPECT_TRUE(close(one.memberships, four.memberships, 0));
    EXPECT_EQ(one.objective, four.objective);
  }
}

TEST(Clustering, StaysFiniteOnDegenerateInput) {
  Matrix constant_column = two_blobs();
  constant_column.col(1).setConstant(0.1);
  const Matrix on_centres{{0}, {0}, {5}, {5}};
  const std::vector<Matrix> inputs = {two_blobs(), constant_column, on_centres, Matrix::Constant(9, 2, 0.3),
                                      Matrix::Zero(9, 2)};
  for (const Matrix& samples : inputs) {
    for (const Method method : kAllMethods) {
      for (const double m : {1.0001, 2.0, 1000.0}) {
        const Clustering result = cluster(samples, {.method = method, .fuzzifier = m});
        EXPECT_TRUE(result.centres.allFinite() && result.memberships.allFinite() && std::isfinite(result.objective));
      }
    }
  }
  const Clustering result = cluster(on_centres, {.first_centres = Matrix{{0}, {5}}});
  EXPECT_TRUE(close(result.memberships, Matrix{{1, 0}, {1, 0}, {0, 1}, {0, 1}}, 1e-12));
  EXPECT_THAT(hard_labels(result.memberships), testing::ElementsAre(0, 0, 1, 1));
}

TEST(Clustering, ReportsMergedCentres) {
  const Matrix many_dimensions = noise(300, 30);
  EXPECT_THAT(cluster(many_dimensions, {.clusters = 4, .fuzzifier = 2}).merged, testing::SizeIs(3));
  EXPECT_THAT(cluster(many_dimensions, {.clusters = 4, .fuzzifier = 1.05}).merged, testing::IsEmpty());
  EXPECT_THAT(cluster(Matrix::Constant(9, 2, 0.3), {}).merged, testing::ElementsAre(std::pair(0, 1)));
}

TEST(Clustering, RefusesBadInputInWords) {
  const Matrix three{{0}, {5}, {10}};
  EXPECT_THAT([&] { cluster(three, {.clusters = 4}); }, refuses("4 clusters were asked of 3 samples"));
  EXPECT_THAT([&] { cluster(three, {.fuzzifier = 1}); }, refuses("must be above 1"));
  EXPECT_THAT([&] { cluster(three, {.first_centres = three}); }, refuses("first centres"));
  EXPECT_THAT([&] { cluster(Matrix{{0}, {std::nan("")}}, {}); }, refuses("of sample 2 is nan"));
}

TEST(Choosing, FindsAPlantedClusterCount) {
  const Matrix places{{0, 0}, {9, 0}, {0, 9}, {9, 9}, {18, 4}, {4, 18}};
  for (int planted = 2; planted <= places.rows(); ++planted) {
    const ClusterChoice choice = choose_clusters(blobs(places.topRows(planted), 50, 1).samples, {.restarts = 2});
    EXPECT_EQ(choice.clusters, planted);
    EXPECT_THAT(choice.curve, testing::SizeIs(9));
  }
  for (const double far : {22, 60, 400}) {
    EXPECT_EQ(choose_clusters(blobs(Matrix{{0, 0}, {7, 0}, {far, 0}}, 50, 1).samples, {}).clusters, 3) << far;
    EXPECT_EQ(choose_clusters(blobs(Matrix{{0, 0}, {far, 0}}, 50, 1).samples, {}).clusters, 2) << far;
  }
  EXPECT_EQ(choose_clusters(Matrix::Constant(30, 2, 0.3), {}).clusters, 1);
}

TEST(Choosing, TakesTheFuzzifierWithTheBestScore) {
  EXPECT_EQ(choose_fuzzifier(kTableFuzzifiers, [](double m) { return -std::abs(m - 1.8); }), 1.75);
  EXPECT_EQ(choose_fuzzifier(kTableFuzzifiers, [](double) { return 1; }), 2);
}

}  // namespace
}  // namespace kilnsight::fuzzy
