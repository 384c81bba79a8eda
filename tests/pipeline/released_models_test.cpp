#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>

#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {
namespace {

// The files here were written by released versions, and must never be written again.
const std::filesystem::path kReleased = std::filesystem::path(KILNSIGHT_SOURCE_DIR) / "tests/pipeline/data";

void expect_released_verdicts(const Inspector& inspector, double good_score, double cracked_score) {
  const auto inspect = [&](const std::string& name) {
    return inspector.decide(name, inspector.analyse_file({kReleased / name, name}));
  };
  const Record good = inspect("generated-good.jpg");
  const Record cracked = inspect("generated-crack.jpg");
  EXPECT_EQ(good.route, Route::accept);
  EXPECT_NEAR(good.score.value_or(99), good_score, 0.05);
  EXPECT_EQ(cracked.reason, Reason::defect);
  EXPECT_NEAR(cracked.score.value_or(99), cracked_score, 0.05);
}

TEST(ReleasedModels, Format1KeepsItsVerdicts) {
  expect_released_verdicts(Inspector(Model::load(kReleased / "format-1.ksm")), -5.03, 22.29);
}

TEST(ReleasedModels, Format2KeepsItsVerdictsAndItsShapes) {
  const Inspector inspector(Model::load(kReleased / "format-2.ksm"));
  expect_released_verdicts(inspector, -7.04, 18.99);
  cv::Mat broken = cv::imread(kReleased / "generated-good.jpg");
  cv::RNG(1).fill(broken.rowRange(0, 44), cv::RNG::NORMAL, cv::mean(broken.row(0)), cv::Scalar::all(2));
  EXPECT_TRUE(inspector.analyse(broken, "broken").mismatch);
}

TEST(ReleasedModels, Format4KeepsItsScoresAtEveryLevel) {
  const Inspector inspector(Model::load(kReleased / "format-4.ksm"));
  for (const auto& [name, score] : {std::pair("generated-good.jpg", -9.649), std::pair("generated-crack.jpg", 26.0)})
    EXPECT_NEAR(inspector.decide(name, inspector.analyse_file({kReleased / name, name})).score.value_or(99), score,
                0.01);
}

}  // namespace
}  // namespace kilnsight
