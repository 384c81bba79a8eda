#include "report/explanations/describe.hpp"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

namespace kilnsight {
namespace {

TEST(Describing, NamesTheFeatureThatPartsTheClasses) {
  Specimens specimens;
  specimens.features.create(200, 2, CV_32F);
  cv::RNG(1).fill(specimens.features, cv::RNG::NORMAL, 0, 1);
  for (int row = 0; row < 200; ++row) {
    specimens.features.at<float>(row, 1) += row < 100 ? 0.0F : 9.0F;
    specimens.labels.push_back(row / 100);
    specimens.prototypes.push_back(row / 100 * 3);
  }
  specimens.verdicts = specimens.labels;

  const ModelDescription description =
      describe(specimens, {{"noise", "nothing"}, {"ridge", "a dark line"}}, {"good", "crack", "unknown"});
  ASSERT_THAT(description.rules, testing::SizeIs(2));
  EXPECT_EQ(description.rules[1].prototype, 3);
  EXPECT_THAT(description.rules[1].text, testing::MatchesRegex("IF ridge is (high|not low) .*THEN crack"));
  EXPECT_GT(description.agreement, 0.95);
  EXPECT_EQ(description.features.front().meaning, "a dark line");
  EXPECT_THAT(describe({}, {}, {"good"}).rules, testing::IsEmpty());
}

}  // namespace
}  // namespace kilnsight
