#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "decide/calibration.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "model/model_data.hpp"

namespace kilnsight {
namespace {

constexpr int kCrackLabel = 1;
constexpr int kSpeckLabel = 2;

Finding finding_of(int label, double score, double area = 500) {
  Finding finding{.score = score, .shares = {0, 0, 0, 0}, .area = area, .length = 40, .breadth = 2};
  finding.shares[label] = 1;
  return finding;
}

Evidence seen_with(std::vector<Finding> findings) {
  return {.file = "a.png",
          .fault = std::nullopt,
          .typicality = 1,
          .findings = std::move(findings),
          .rest_score = -20,
          .rest_shares = {0, 0, 0, 1}};
}

// With 99 defective parts, 2% becomes 2% · 99 / 117 to allow for so few. That is rank 1.6923 among their scores.
constexpr double kPassBelow = 4.06923;

// Good parts score 0 to 9.8 and cracks 4 to 13.8, evenly: g is 0.8 at kPassBelow and 0.2 at 9.8.
Model calibrated_model(Recipe recipe = {}, const std::vector<HeldOut>& more = {}) {
  ModelData data{
      .id = "0", .recipe = std::move(recipe), .classes = {"good", "crack", "speck", "unknown"}, .held_out = more};
  for (int k = 0; k < 99; ++k) {
    data.held_out.push_back({seen_with({finding_of(kCrackLabel, k / 10.0)}), k, 0});
    data.held_out.push_back({seen_with({finding_of(kCrackLabel, 4 + k / 10.0)}), 100 + k, kCrackLabel});
  }
  return make_model(std::move(data));
}

Evidence crack_scoring(double score) { return seen_with({finding_of(kCrackLabel, score)}); }

using Verdict = std::pair<Route, Reason>;

Verdict verdict_on(const std::vector<Evidence>& views, const Recipe& recipe = {}) {
  const Record record = Inspector(calibrated_model(recipe)).decide("p", views);
  return {record.route, record.reason};
}

Recipe tolerating_small_specks() {
  Recipe recipe;
  recipe.grading.terms["area"] = {{"tiny", fuzzy::Shape::trapezoid, {0, 0, 20, 40}}};
  recipe.grading.rules = {"IF class is speck AND area is tiny THEN tolerate"};
  return recipe;
}

TEST(Calibration, TheTailHoldsItsRateOnNewScores) {
  cv::RNG random(1);
  for (const int count : {20, 300}) {
    double passed = 0;
    for (int round = 0; round < 400; ++round) {
      std::vector<double> scores(count);
      for (double& score : scores) score = random.gaussian(1);
      passed += std::erfc(-lower_tail(scores, 0.02) / std::sqrt(2)) / 2 / 400;
    }
    EXPECT_GT(passed, 0.01) << count;
    EXPECT_LT(passed, 0.025) << count;
  }
}

TEST(Calibration, HoldsItsRateWhereEachPartIsShotSeveralTimes) {
  constexpr int kParts = 25;
  constexpr int kRounds = 3000;
  cv::RNG random(1);
  double passed = 0;
  for (int round = 0; round < kRounds; ++round) {
    HeldOutScores scores{.good = {50}, .defective_parts = kParts};
    for (int part = 0; part < kParts; ++part) {
      const double own = random.gaussian(std::sqrt(0.9));
      for (int shot = 0; shot < 6; ++shot) scores.defective.push_back(own + random.gaussian(std::sqrt(0.1)));
    }
    passed += std::erfc(-Calibration(scores, {}).score_at(0.8) / std::sqrt(2)) / 2 / kRounds;
  }
  EXPECT_GT(passed, 0.01);
  EXPECT_LT(passed, 0.02);
}

TEST(Calibration, ClassesFarApartKeepAReviewBandAndNoLooserThreshold) {
  const Calibration calibration({.good = {0, 0.1, 0.2}, .defective = std::vector(99, 30.0), .defective_parts = 99}, {});
  EXPECT_LT(calibration.score_at(0.8), 30);
  EXPECT_GT(calibration.score_at(0.8), 0.2);
  EXPECT_GE(calibration.score_at(0.2) - calibration.score_at(0.8), 1);
}

TEST(Calibration, WithFewDefectivePartsTheStricterOfRealAndSyntheticDecides) {
  const auto threshold = [](double real, double synthetic, int parts) {
    const Calibration calibration({.good = std::vector(99, 50.0),
                                   .defective = std::vector(99, real),
                                   .defective_parts = parts,
                                   .synthetic = std::vector(99, synthetic)},
                                  {});
    EXPECT_EQ(calibration.provisional(), parts < 20);
    return calibration.score_at(0.8);
  };
  EXPECT_NEAR(threshold(9, -3, 19), -3, 1e-9);
  EXPECT_LE(threshold(-3, 9, 19), -3);
  EXPECT_LE(threshold(9, 9, 19), 2);
  EXPECT_NEAR(threshold(9, 3, 20), 9, 1e-9);
}

// Scores from `least` up, a tenth apart.
std::vector<double> scores_from(double least, int count) {
  std::vector<double> scores(count);
  for (int k = 0; k < count; ++k) scores[k] = least + k / 10.0;
  return scores;
}

double threshold_of(const HeldOutScores& scores, double rate = 0.02) {
  return Calibration(scores, {.max_escape_rate = rate}).score_at(0.8);
}

TEST(Calibration, ALowerEscapeRateAlwaysGivesAStricterThreshold) {
  const HeldOutScores released{.good = scores_from(0, 99), .synthetic = scores_from(20, 99), .synthetic_parts = 30};
  HeldOutScores faintest = released;
  faintest.synthetic = scores_from(2, 99);
  faintest.faintest = true;
  HeldOutScores few_real = faintest;
  few_real.defective = {1, 5, 9};
  few_real.defective_parts = 3;
  for (const HeldOutScores& scores : {released, faintest, few_real}) {
    EXPECT_LT(threshold_of(scores, 0.01), threshold_of(scores, 0.02));
    EXPECT_LT(threshold_of(scores, 0.0001), threshold_of(scores, 0.001));
  }
}

TEST(Calibration, TheSameScoresFromFewerPartsGiveAStricterThreshold) {
  HeldOutScores many{
      .good = scores_from(0, 99), .synthetic = scores_from(2, 99), .synthetic_parts = 99, .faintest = true};
  HeldOutScores few = many;
  few.synthetic_parts = 5;
  EXPECT_LT(threshold_of(few), threshold_of(many));
  many.defective = few.defective = scores_from(4, 99);
  many.defective_parts = 99;
  few.defective_parts = 20;
  EXPECT_LT(threshold_of(few), threshold_of(many));
}

TEST(Calibration, DefectsThatAModelCaughtCanOnlyTightenIt) {
  const HeldOutScores before{
      .good = scores_from(0, 99), .synthetic = scores_from(2, 99), .synthetic_parts = 99, .faintest = true};
  HeldOutScores reviewed = before;
  reviewed.caught = scores_from(20, 50);
  EXPECT_TRUE(Calibration(reviewed, {}).provisional());
  EXPECT_EQ(threshold_of(reviewed), threshold_of(before));
  reviewed.caught = scores_from(1, 50);
  EXPECT_LT(threshold_of(reviewed), 1);
}

TEST(Routing, FollowsTheBands) {
  const Inspector inspector(calibrated_model());
  EXPECT_NEAR(inspector.score_at(0.8), kPassBelow, 1e-5);
  EXPECT_NEAR(inspector.score_at(0.2), 9.8, 1e-9);
  EXPECT_EQ(verdict_on({crack_scoring(4.0)}), Verdict(Route::accept, Reason::good));
  EXPECT_EQ(verdict_on({crack_scoring(4.2)}), Verdict(Route::review, Reason::borderline));
  EXPECT_EQ(verdict_on({crack_scoring(7.0)}), Verdict(Route::resample, Reason::ambiguous));
  EXPECT_EQ(verdict_on({crack_scoring(9.7)}), Verdict(Route::review, Reason::borderline));
  EXPECT_EQ(verdict_on({crack_scoring(9.9)}), Verdict(Route::review, Reason::defect));
  EXPECT_EQ(verdict_on({crack_scoring(9.9)}, {.routing = {.confident_defect = Route::reject}}),
            Verdict(Route::reject, Reason::defect));
  EXPECT_EQ(verdict_on({crack_scoring(7.0)}, {.routing = {.max_attempts = 1}}),
            Verdict(Route::review, Reason::ambiguous));
}

TEST(Routing, NoErrorEndsInAccept) {
  const Evidence blurred = failed_view("b.png", Reason::blur, "");
  Evidence unfamiliar = crack_scoring(20);
  unfamiliar.fault = Reason::unfamiliar;
  EXPECT_EQ(verdict_on({}), Verdict(Route::resample, Reason::missing_view));
  EXPECT_EQ(verdict_on({Evidence{}}), Verdict(Route::resample, Reason::unreadable));
  EXPECT_EQ(verdict_on({crack_scoring(std::nan(""))}), Verdict(Route::resample, Reason::unreadable));
  EXPECT_EQ(verdict_on({crack_scoring(0), blurred}), Verdict(Route::resample, Reason::blur));
  EXPECT_EQ(verdict_on({crack_scoring(20), blurred}), Verdict(Route::review, Reason::defect));
  EXPECT_EQ(verdict_on({crack_scoring(0)}, {.parts = {.views = 2}}), Verdict(Route::resample, Reason::missing_view));
  EXPECT_EQ(verdict_on({unfamiliar}, {.routing = {.confident_defect = Route::reject}}),
            Verdict(Route::review, Reason::unfamiliar));
  EXPECT_FALSE(Inspector(calibrated_model()).decide("p", std::vector{blurred}).score);
}

TEST(Routing, CombinesViewsByWorstOrMean) {
  const std::vector views{crack_scoring(1), crack_scoring(5)};
  EXPECT_EQ(Inspector(calibrated_model()).decide("p", views).score, 5);
  EXPECT_EQ(Inspector(calibrated_model({.parts = {.combine = Combine::mean}})).decide("p", views).score, 3);
}

TEST(Routing, AttemptsReplaceFailuresAverageDoubtsAndKeepDefects) {
  const Inspector inspector(calibrated_model());
  const auto after = [&](const Attempts& attempts) {
    return inspector.decide("p", std::span<const Attempts>(&attempts, 1), 2);
  };
  EXPECT_EQ(after({failed_view("a.png", Reason::blur, ""), crack_scoring(1)}).route, Route::accept);
  EXPECT_EQ(after({crack_scoring(7), crack_scoring(3)}).score, 5);
  EXPECT_EQ(after({crack_scoring(10), crack_scoring(-9)}).reason, Reason::defect);
}

TEST(Routing, MeasuresRegionsInMillimetres) {
  const Record record =
      Inspector(calibrated_model({.capture = {.pixel_size_mm = 0.1}})).decide("p", std::vector{crack_scoring(12)});
  EXPECT_EQ(record.unit, "mm");
  EXPECT_NEAR(record.regions.at(0).finding.area, 5, 1e-9);
  EXPECT_NEAR(record.regions.at(0).finding.length, 4, 1e-9);
}

TEST(Routing, ToleratingASpeckClearsNothingElse) {
  const Recipe recipe = tolerating_small_specks();
  const Finding speck = finding_of(kSpeckLabel, 15, 10);
  Evidence unfamiliar = seen_with({speck});
  unfamiliar.fault = Reason::unfamiliar;
  EXPECT_EQ(verdict_on({seen_with({speck})}, recipe), Verdict(Route::accept, Reason::good));
  EXPECT_EQ(verdict_on({seen_with({speck, finding_of(kCrackLabel, 12, 10)})}, recipe),
            Verdict(Route::review, Reason::defect));
  EXPECT_EQ(verdict_on({unfamiliar}, recipe), Verdict(Route::review, Reason::unfamiliar));
}

TEST(Routing, ToleratedRegionsLeaveTheCalibrationToo) {
  // Cracked parts that were stopped only thanks to a speck on them.
  const std::vector<HeldOut> masked(
      5, {seen_with({finding_of(kSpeckLabel, 15, 10), finding_of(kCrackLabel, 1)}), 500, kCrackLabel});
  EXPECT_GT(Inspector(calibrated_model({}, masked)).score_at(0.8), 4);
  EXPECT_NEAR(Inspector(calibrated_model(tolerating_small_specks(), masked)).score_at(0.8), 1, 1e-9);
}

TEST(Routing, AToleratedDefectOfAnotherNameDoesNotStopEveryGoodPart) {
  // Cracks that were named specks, with nothing else on their parts.
  const std::vector<HeldOut> misnamed(5, {seen_with({finding_of(kSpeckLabel, 15, 10)}), 500, kCrackLabel});
  EXPECT_NEAR(Inspector(calibrated_model(tolerating_small_specks(), misnamed)).score_at(0.8), kPassBelow, 1e-5);
}

TEST(Calibration, ToleratingTheMarksOnGoodPartsMakesItNoStricter) {
  HeldOutScores scores{.good = {-3, -2, -1, 0}, .defective = std::vector<double>(99, 12), .defective_parts = 99};
  const Calibration plain(scores, {});
  scores.good = {-9, -8, -8, -7};
  ASSERT_LT(Calibration(scores, {}).score_at(0.8), plain.score_at(0.8) - 1);
  EXPECT_NEAR(Calibration(scores, {}, &plain).score_at(0.8), plain.score_at(0.8), 1e-9);
}

TEST(Routing, AMismatchedPartGoesToReviewUnlessItIsPlainlyDefective) {
  const Recipe rejecting{.routing = {.confident_defect = Route::reject}};
  const auto mismatched = [](double score) {
    Evidence evidence = crack_scoring(score);
    evidence.mismatch = {"a piece may be missing"};
    return evidence;
  };
  EXPECT_EQ(verdict_on({crack_scoring(0), mismatched(0)}, rejecting), Verdict(Route::review, Reason::unfamiliar));
  EXPECT_EQ(verdict_on({mismatched(12)}, rejecting), Verdict(Route::reject, Reason::defect));
}

TEST(Calibration, AMismatchThatARuleCancelsStopsNothing) {
  // Faint cracks on parts whose only mismatch comes from a speck.
  Evidence evidence = seen_with({finding_of(kSpeckLabel, 15, 10), finding_of(kCrackLabel, 1)});
  evidence.mismatch = {"too much is dark", 12};
  const std::vector<HeldOut> masked(5, {evidence, 500, kCrackLabel});
  EXPECT_LT(Inspector(calibrated_model(tolerating_small_specks(), masked)).score_at(0.8), 1.01);
}

TEST(Routing, AToleratedSpeckAccountsForOnlyItsOwnShareOfAMismatch) {
  const auto with_excess = [](std::optional<double> area) {
    Evidence evidence = seen_with({finding_of(kSpeckLabel, 15, 10)});
    evidence.mismatch = {"too much is dark", area};
    return verdict_on({evidence}, tolerating_small_specks());
  };
  EXPECT_EQ(with_excess(12), Verdict(Route::accept, Reason::good));
  EXPECT_EQ(with_excess(400), Verdict(Route::review, Reason::unfamiliar));
  EXPECT_EQ(with_excess(std::nullopt), Verdict(Route::review, Reason::unfamiliar));
}

}  // namespace
}  // namespace kilnsight
