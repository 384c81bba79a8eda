#include "decide/grader.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "config/grading_rules.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight::grading_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::vector<std::string> kClasses = {"good", "crack", "speck", "unknown"};

struct RegionGrader {
  Grader grader;

  explicit RegionGrader(const GradingOptions& options, std::optional<double> pixel_size_mm = {})
      : grader({.capture = {.pixel_size_mm = pixel_size_mm}, .grading = options}, {kClasses}) {}

  std::vector<FiredRule> grade(std::span<Region> regions) const { return grader.grade(regions, {}, regions); }
};

RegionGrader grader_with(std::vector<std::string> rules) {
  const GradingOptions options{.terms = {{"length", {{"long", fuzzy::Shape::trapezoid, {10, 30, HUGE_VAL, HUGE_VAL}}}},
                                         {"area", {{"tiny", fuzzy::Shape::trapezoid, {0, 0, 10, 30}}}},
                                         {"width", {{"thin", fuzzy::Shape::triangle, {0, 0, 10}}}}},
                               .rules = std::move(rules)};
  return RegionGrader(options);
}

Region region_of(double crack_share, double area, double length) {
  return {.membership = 0.9,
          .finding = {.shares = {0, crack_share, 1 - crack_share, 0}, .area = area, .length = length, .breadth = 2}};
}

auto concludes(Conclusion conclusion, double strength, int region = 0) {
  return testing::FieldsAre(testing::_, conclusion, testing::DoubleNear(strength, 1e-12), region, testing::_, "");
}

TEST(Grading, ToleratingASpeckLeavesACrackElsewhere) {
  std::vector<Region> regions = {region_of(0.95, 90, 26), region_of(0.1, 14, 4), region_of(0.95, 8, 4)};
  const std::vector<FiredRule> fired = grader_with({"IF class is speck AND area is tiny THEN tolerate",
                                                    "if length is long and width is thin then Reject"})
                                           .grade(regions);
  ASSERT_THAT(fired, ElementsAre(concludes(Conclusion::reject, 0.8, 0), concludes(Conclusion::tolerate, 0.8, 1)));
  EXPECT_EQ(fired[1].text, "IF class is speck AND area is tiny THEN tolerate");
  EXPECT_THAT(fired[1].reasons, ElementsAre("class is speck (0.90)", "area 14 sq px is tiny (0.80)"));
  EXPECT_FALSE(regions[0].tolerated);
  EXPECT_TRUE(regions[1].tolerated);
  EXPECT_FALSE(regions[2].tolerated);
}

TEST(Grading, TermsInPixelsStayInPixelsWhateverTheRegionsAreIn) {
  GradingOptions options{.terms = {{"area", {{"tiny", fuzzy::Shape::trapezoid, {0, 0, 10, 30}}}}},
                         .rules = {"IF area is tiny THEN tolerate"}};
  // At half a millimetre to a pixel, these are 14 and 56 pixels.
  std::vector<Region> regions = {region_of(0.1, 3.5, 2), region_of(0.1, 14, 4)};
  EXPECT_THAT(RegionGrader(options, 0.5).grade(regions).at(1).reasons, ElementsAre("area 14 sq mm is tiny (0.80)"));
  options.unit = Unit::px;
  EXPECT_THAT(RegionGrader(options, 0.5).grade(regions), ElementsAre(concludes(Conclusion::tolerate, 0.8, 0)));
}

TEST(Grading, AWeakRuleDoesNotAct) {
  std::vector<Region> regions = {region_of(0, 21, 19)};
  regions[0].tolerated = true;
  EXPECT_THAT(grader_with({"IF area is tiny THEN tolerate", "IF length is long THEN reject"}).grade(regions),
              IsEmpty());
  EXPECT_FALSE(regions[0].tolerated);
}

TEST(Grading, TheStrongerConclusionWinsAndTheStricterWinsATie) {
  const RegionGrader grader =
      grader_with({"IF area is tiny THEN tolerate", "IF class is crack THEN review", "IF length is long THEN reject"});
  std::vector<Region> regions = {region_of(0.9, 99, 24), region_of(1, 5, 40)};
  EXPECT_THAT(grader.grade(regions),
              ElementsAre(concludes(Conclusion::review, 0.9, 0), concludes(Conclusion::reject, 1, 1)));
}

TEST(Grading, ARegionToleratedAgainstAnotherRuleGoesToReview) {
  std::vector<Region> regions = {region_of(0.95, 5, 4)};
  const std::vector<FiredRule> fired =
      grader_with({"IF area is tiny THEN tolerate", "IF class is crack THEN reject"}).grade(regions);
  ASSERT_THAT(fired, ElementsAre(concludes(Conclusion::review, 0.95)));
  EXPECT_THAT(fired[0].reasons.back(), HasSubstr("IF area is tiny THEN tolerate"));
  EXPECT_FALSE(regions[0].tolerated);
}

TEST(Grading, NothingUnmeasuredIsTolerated) {
  std::vector<Region> regions = {region_of(0, 5, std::nan("")), region_of(std::nan(""), 5, 4), region_of(0, 5, 4)};
  regions[2].finding.shares.clear();
  EXPECT_THAT(grader_with({"IF area is tiny AND class is not crack THEN tolerate"}).grade(regions), IsEmpty());
}

TEST(Grading, BadRulesAreRefusedInWords) {
  const std::pair<std::string, std::string> cases[] = {
      {"IF area is tiny THEN accept", "tolerate, review, reject or grade NAME, not 'accept'"},
      {"IF area is huge THEN reject", "no term 'huge', only tiny"},
      {"IF depth is tiny THEN reject", "'depth' is no measure"},
      {"IF class is chip THEN reject", "no class 'chip'"},
      {"IF class is good THEN tolerate", "never of class good"}};
  for (const auto& [rule, words] : cases) {
    EXPECT_THAT([text = rule] { grader_with({text}); }, testing::ThrowsMessage<InputError>(HasSubstr(words)));
  }
  EXPECT_NO_THROW(read_grading_rule("IF class is chip THEN reject", {}, {}, nullptr));
}

TEST(Grading, TheShippedExampleToleratesATinySpeck) {
  const Recipe recipe = load_recipe({.file = KILNSIGHT_SOURCE_DIR "/configs/grading.yaml"});
  std::vector<Region> regions = {region_of(0.1, 12, 4)};
  EXPECT_THAT(RegionGrader(recipe.grading).grade(regions), ElementsAre(concludes(Conclusion::tolerate, 0.9)));
}

}  // namespace
}  // namespace kilnsight::grading_test
