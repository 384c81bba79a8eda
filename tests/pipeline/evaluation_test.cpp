#include "kilnsight/pipeline/evaluation.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/statistics.hpp"
#include "evaluate/recommendation.hpp"

namespace kilnsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Outcome judged_outcome(const std::string& truth, int part, double good, int fold = 0) {
  Record record{.route = good > 0.8 ? Route::accept : Route::review,
                .reason = good > 0.8 ? Reason::good : Reason::borderline,
                .score = -good,
                .class_name = good < 0.5 ? "crack" : "good",
                .memberships = {{"good", good}, {"crack", 1 - good}}};
  if (good < 0.2) record.reason = Reason::defect;
  return {record, truth, part, fold};
}

TEST(Recommendation, CallsAModelReadyOnlyWhereThatWasMeasured) {
  const auto with = [](int good, int stopped_good, int cracks, int escaped) {
    std::vector<Outcome> outcomes;
    outcomes.reserve(good + cracks);
    for (int k = 0; k < good; ++k) outcomes.push_back(judged_outcome("good", k, k < stopped_good ? 0.5 : 0.9));
    for (int k = 0; k < cracks; ++k) outcomes.push_back(judged_outcome("crack", good + k, k < escaped ? 0.9 : 0.1));
    return evaluate(outcomes);
  };
  EXPECT_THAT(recommend(with(12, 0, 100, 0), 0.02), HasSubstr("18 more good parts"));
  EXPECT_THAT(recommend(with(50, 40, 0, 0), 0.02), HasSubstr("Collect labelled defects"));
  EXPECT_THAT(recommend(with(50, 0, 19, 0), 0.02), HasSubstr("shadow mode until"));
  EXPECT_THAT(recommend(with(50, 0, 20, 0), 0.02), HasSubstr("collect more defective parts"));
  EXPECT_THAT(recommend(with(50, 0, 100, 3), 0.02), HasSubstr("the defects that escaped"));
  Evaluation ready = with(50, 0, 100, 0);
  EXPECT_THAT(recommend(ready, 0.02), HasSubstr("Ready for the line, for the defects that were tested (crack)"));
  ready.images_from_review = 1;
  EXPECT_THAT(recommend(ready, 0.02), HasSubstr("picked by a model"));
}

TEST(Recommendation, AnExportedNameTellsReviewsFromAudits) {
  EXPECT_TRUE(chosen_by_review("data/crack/tile7-r41-0.png"));
  EXPECT_TRUE(chosen_by_review("reviewed/crack/tile7.png"));
  EXPECT_FALSE(chosen_by_review("data/crack/tile7-audit41-0.png"));
  EXPECT_FALSE(chosen_by_review("data/crack/tile7-r41.png"));
}

// From R: qbeta(0.95, events + 1, trials - events).
TEST(Statistics, UpperBoundsAgreeWithR) {
  EXPECT_NEAR(binomial_upper_bound(0, 4, 0.95), 0.527129195498, 1e-9);
  EXPECT_NEAR(binomial_upper_bound(1, 10, 0.95), 0.394163302437, 1e-9);
  EXPECT_NEAR(binomial_upper_bound(3, 58, 0.95), 0.128292583268, 1e-9);
  EXPECT_NEAR(binomial_upper_bound(10, 100, 0.95), 0.163717623276, 1e-9);
  EXPECT_NEAR(binomial_upper_bound(199, 200, 0.95), 0.999743566413, 1e-9);
  EXPECT_NEAR(binomial_upper_bound(0, 100000, 0.95), 2.99568740194e-05, 1e-12);
  EXPECT_NEAR(binomial_upper_bound(5000, 1000000, 0.95), 0.00511758405164, 1e-9);
  EXPECT_EQ(binomial_upper_bound(7, 7, 0.95), 1);
  EXPECT_EQ(binomial_upper_bound(0, 0, 0.95), 1);
}

// From R: wilcox.test(defective, good)$statistic / 35.
TEST(Statistics, AurocAgreesWithR) {
  EXPECT_DOUBLE_EQ(area_under_roc({0.1, 0.4, 0.4, 0.35, 2, -1, 0.8}, {0.4, 0.9, 3, 0.8, 0.2}), 0.7);
}

TEST(Statistics, AurocIsTheShareOfPairsInOrder) {
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    std::vector<double> good(1 + random() % 20);
    std::vector<double> defective(1 + random() % 20);
    for (double& score : good) score = static_cast<double>(random() % 8);
    for (double& score : defective) score = static_cast<double>(random() % 10);
    double wins = 0;
    for (const double bad : defective) {
      for (const double fine : good) wins += bad == fine ? 0.5 : static_cast<double>(bad > fine);
    }
    EXPECT_DOUBLE_EQ(area_under_roc(good, defective), wins / static_cast<double>(good.size() * defective.size()));
  }
}

TEST(Evaluation, CountsRoutesAndClasses) {
  const std::vector<Outcome> outcomes = {judged_outcome("crack", 0, 0.1), judged_outcome("crack", 1, 0.9),
                                         judged_outcome("good", 2, 0.95), judged_outcome("good", 3, 0.7),
                                         judged_outcome("good", 4, 0.15), {Record{}, "good", 5}};
  const Evaluation evaluation = evaluate(outcomes);
  EXPECT_DOUBLE_EQ(evaluation.escapes.share(), 0.5);
  EXPECT_DOUBLE_EQ(evaluation.good_accepted.share(), 0.25);
  EXPECT_DOUBLE_EQ(evaluation.false_rejects.share(), 0.25);
  // The unreadable good part outranks both cracks.
  EXPECT_DOUBLE_EQ(evaluation.auroc.value_or(-1), 4.0 / 8);
  EXPECT_THAT(evaluation.routes.rows, ElementsAre("good", "crack"));
  EXPECT_THAT(evaluation.routes.counts, ElementsAre(ElementsAre(1, 2, 1), ElementsAre(1, 1, 0)));
  EXPECT_THAT(evaluation.confusion.columns, ElementsAre("good", "crack", "(none)"));
  EXPECT_THAT(evaluation.confusion.counts, ElementsAre(ElementsAre(2, 1, 1), ElementsAre(1, 1, 0)));

  std::vector<std::pair<double, double>> curve;
  for (const TradeOff& step : evaluation.trade_off) curve.emplace_back(step.good_accepted, step.escapes);
  EXPECT_EQ(curve, (decltype(curve){{0, 0}, {0.25, 0}, {0.25, 0.5}, {0.5, 0.5}, {0.75, 0.5}, {0.75, 1}}));
}

TEST(Evaluation, MoreShotsOfFourPartsDoNotTightenTheBound) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(24);
  for (int shot = 0; shot < 24; ++shot) outcomes.push_back(judged_outcome("crack", shot % 4, 0.1));
  EXPECT_THAT(evaluation_in_words(evaluate(outcomes)),
              HasSubstr("0 of 24 defective images (0 of 4 parts); at most 53% of parts"));
}

TEST(Evaluation, ScoresOfDifferentFoldsAreNotCompared) {
  const std::vector<Outcome> outcomes = {judged_outcome("good", 0, 0.9, 0), judged_outcome("crack", 1, 0.7, 0),
                                         judged_outcome("good", 2, 0.4, 1), judged_outcome("crack", 3, 0.1, 1)};
  EXPECT_EQ(evaluate(outcomes).auroc, 1.0);
}

TEST(Evaluation, GoodPartsAloneGiveNoEscapeRate) {
  const std::vector<Outcome> outcomes = {judged_outcome("good", 0, 0.9)};
  const Evaluation evaluation = evaluate(outcomes);
  EXPECT_FALSE(evaluation.auroc);
  EXPECT_THAT(evaluation_in_words(evaluation), HasSubstr("no defective parts"));
  EXPECT_THAT(evaluation_json_text(evaluation), HasSubstr(R"("escapes":{"share":null)"));
}

}  // namespace
}  // namespace kilnsight
