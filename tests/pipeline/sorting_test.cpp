#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "kilnsight/pipeline/formats.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "model/model_data.hpp"

// Grades, calibres and shades, from evidence that is made by hand.

namespace kilnsight::sorting_test {
namespace {

using testing::HasSubstr;

enum Kind { crack = 1, pinhole };
const cv::Point kCentre(100, 100);
const cv::Point kBorder(10, 100);

Finding defect(Kind kind, cv::Point place, double score = 30) {
  Finding finding{.box = {place, cv::Size(4, 4)},
                  .peak = place,
                  .score = score,
                  .shares = {0, 0, 0, 0},
                  .area = 10,
                  .length = 4,
                  .breadth = 3};
  finding.shares[kind] = 1;
  return finding;
}

Evidence tile(std::vector<Finding> findings = {}, double side = 200, double in_shade_a = 0.95) {
  return {.file = "a.png",
          .fault = std::nullopt,
          .capture = {features::whole_frame({200, 200})},
          .part_size = features::PartSize{{side, side, side, side}},
          .shade = Shade{{60, 1, 9}, 0.4, {{"A", in_shade_a}, {"B", 1 - in_shade_a}}},
          .findings = std::move(findings),
          .rest_score = -20,
          .rest_shares = {0, 0, 0, 1}};
}

Recipe grading_with(const std::string& rules, const std::string& more = "") {
  return parse_recipe(R"(grading:
  grades: [first, second, third, scrap]
  terms:
    count: {few: {trapezoid: [0, 0, 2, 3]}, many: {trapezoid: [2, 3, .inf, .inf]}}
    total area: {large: {trapezoid: [15, 20, .inf, .inf]}}
    corner_distance: {near: {trapezoid: [0, 0, 20, 30]}}
    delta_e: {slight: {trapezoid: [0.2, 0.3, 1, 2]}}
  rules: [)" + rules + "]\n" +
                          more,
                      "test");
}

Record sorted(const Recipe& recipe, const std::vector<Evidence>& views) {
  ModelData data{.id = "0", .recipe = recipe, .classes = {"good", "crack", "pinhole", "unknown"}};
  data.checks.references.shades.names = {"A", "B"};
  for (int k = 0; k < 30; ++k) {
    data.held_out.push_back({tile({defect(crack, kCentre, k / 10.0)}), k, 0});
    data.held_out.push_back({tile({defect(crack, kCentre, 20 + k / 10.0)}), 100 + k, crack});
  }
  return Inspector(make_model(std::move(data))).decide("p", views);
}

std::string outcome(const Recipe& recipe, const std::vector<Evidence>& views) {
  const nlohmann::ordered_json json = record_json(sorted(recipe, views));
  return json["route"].get<std::string>() + " " +
         (json["grade"].is_null() ? json["reason"] : json["grade"]).get<std::string>();
}

constexpr const char* kPinholeRules =
    "IF count of pinhole is few AND zone is not centre THEN grade second, IF count of pinhole is many THEN grade scrap";

TEST(Grades, FollowTheCountAndThePlaceOfPinholes) {
  const Recipe recipe = grading_with(kPinholeRules);
  EXPECT_EQ(outcome(recipe, {tile()}), "accept first");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kBorder)})}), "accept second");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kCentre)})}), "review defect");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kBorder), defect(pinhole, kCentre)})}), "review defect");
  EXPECT_EQ(outcome(recipe, {tile(std::vector(3, defect(pinhole, kBorder)))}), "reject scrap");
  Finding cluster = defect(pinhole, kBorder);
  cluster.marks = 3;
  EXPECT_EQ(outcome(recipe, {tile({cluster})}), "reject scrap");
}

TEST(Grades, CountOverAllViewsOfAPart) {
  const std::vector views(2, tile(std::vector(2, defect(pinhole, kBorder))));
  EXPECT_EQ(outcome(grading_with(kPinholeRules), views), "reject scrap");
  EXPECT_EQ(outcome(grading_with(kPinholeRules, "parts: {combine: mean}"), views), "accept second");
}

TEST(Grades, ARuleAboutPinholesOrAboutThePartExcusesNoCrack) {
  const Evidence cracked = tile({defect(crack, kBorder), defect(pinhole, kBorder)});
  for (const char* rules : {kPinholeRules, "IF delta_e is slight THEN grade second",
                            "IF shade is A OR count of pinhole is few THEN grade second"})
    EXPECT_EQ(outcome(grading_with(rules), {cracked}), "review defect") << rules;
}

TEST(Grades, TheWorstWins) {
  const Recipe recipe = grading_with(
      "IF class is pinhole THEN grade second, IF total area of pinhole is large THEN grade is third, "
      "IF corner_distance is near THEN grade scrap, IF shade is B THEN grade third");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kBorder)})}), "accept second");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kBorder), defect(pinhole, kCentre)})}), "accept third");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, kBorder)}, 200, 0.05)}), "accept third");
  EXPECT_EQ(outcome(recipe, {tile({defect(pinhole, {8, 8})})}), "reject scrap");
}

TEST(Grades, NoGradePassesWhatACheckStops) {
  Evidence dark = tile({defect(pinhole, kBorder)});
  dark.deviation = {Reason::shade, "too dark"};
  EXPECT_EQ(outcome(grading_with(kPinholeRules), {dark}), "review shade");
  dark.fault = Reason::unfamiliar;
  EXPECT_EQ(outcome(grading_with(kPinholeRules), {dark}), "review shade");
  dark.deviation.reset();
  EXPECT_EQ(outcome(grading_with(kPinholeRules), {dark}), "review unfamiliar");
  EXPECT_EQ(outcome({}, {tile()}), "accept good");
}

TEST(Sorting, APartInNoCalibreOrBetweenShadesGoesToReview) {
  const Recipe recipe =
      parse_recipe("capture: {pixel_size_mm: 2}\nsize: {calibres: {'05': [398, 399.5], '06': [399.5, 401]}}", "test");
  EXPECT_EQ(sorted(recipe, {tile()}).calibre, "06");
  EXPECT_EQ(sorted(recipe, {tile({}, 199.5)}).calibre, "05");
  EXPECT_EQ(outcome(recipe, {tile({}, 201)}), "review size");
  Evidence ungauged = tile();
  ungauged.part_size.reset();
  EXPECT_EQ(outcome(recipe, {ungauged}), "review size");
  EXPECT_THAT(sorted(recipe, {tile({}, 200, 0.7)}).detail, HasSubstr("leans to shade A"));
  EXPECT_THAT(sorted(recipe, {tile({}, 200, 0.45)}).detail, HasSubstr("between shades B"));
  EXPECT_EQ(outcome(recipe, {tile(), tile({}, 200, 0.05)}), "review shade");
}

TEST(Sorting, TheRecipeThatTrainedAModelUndoesNoMeasurement) {
  Recipe trained;
  trained.capture.white_colour = Rgb{0.8, 0.8, 0.7};
  trained.capture.gains = Rgb{1.1, 1, 0.9};
  trained.capture.camera =
      std::make_shared<const features::Camera>(features::Camera{{100, 100}, features::CameraGeometry()});
  const CaptureOptions capture =
      adjust_recipe(trained,
                    {.assignments = {"capture.white_colour=auto", "capture.gains=auto", "capture.pixel_size_mm=auto"}})
          .capture;
  EXPECT_EQ(capture.white_colour, trained.capture.white_colour);
  EXPECT_EQ(capture.gains, trained.capture.gains);
  EXPECT_EQ(capture.pixel_size_mm, 1);
}

TEST(Sorting, BadSettingsAreRefusedInWords) {
  const std::pair<const char*, const char*> cases[] = {
      {"grading: {grades: [first]}", "list at least two"},
      {"grading: {grades: [a, b, c], sellable: [a, c]}", "the first few"},
      {"grading: {grades: [a, ../b]}", "no slash"},
      {"grading: {grades: [a, b], rules: [IF class is x THEN grade c]}", "no grade 'c', only a, b"},
      {"grading: {rules: [IF class is x THEN grade]}", "grade NAME"},
      {"grading: {rules: [IF shade is A THEN tolerate]}", "only a region"},
      {"grading: {rules: [IF zone of crack is centre THEN review]}", "only count"},
      {"grading: {rules: [IF calibre is 05 THEN review]}", "no calibres"},
      {"size: {calibres: {a: [1, 3], b: [2, 4]}}", "overlaps"},
      {"size: {nominal: [1, 2, 3]}", "2 numbers"}};
  for (const auto& [yaml, words] : cases)
    EXPECT_THAT([text = yaml] { parse_recipe(text, "test"); }, testing::ThrowsMessage<InputError>(HasSubstr(words)))
        << yaml;
}

}  // namespace
}  // namespace kilnsight::sorting_test
