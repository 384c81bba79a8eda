#include "kilnsight/pipeline/recipe.hpp"

#include <fmt/core.h>

#include <locale>
#include <random>

#include "config/settings.hpp"
#include "input_support.hpp"

namespace kilnsight::input_test {

class Recipes : public InFolder {
 protected:
  static std::string why_not(const std::string& yaml) {
    return refusal([&] { parse_recipe(yaml, "r.yaml"); });
  }
  static Recipe with(const std::vector<std::string>& assignments) { return load_recipe({.assignments = assignments}); }

  const fs::path source = KILNSIGHT_SOURCE_DIR;
};

TEST_F(Recipes, AssignmentsFollowTheFile) {
  const fs::path file = put("r.yaml", "routing:\n  max_attempts: 1\n  confident_defect: reject\ncapture:\n");
  const Recipe recipe = load_recipe({file,
                                     {"routing.max_attempts=5", "capture.region=[1, 2, 30, 40]",
                                      "classifier.fuzzifier=auto", "stages.image=[lbp, glcm]"}});
  EXPECT_EQ(recipe.routing.max_attempts, 5);
  EXPECT_EQ(recipe.routing.confident_defect, Route::reject);
  EXPECT_EQ(recipe.capture.region, cv::Rect(1, 2, 30, 40));
  EXPECT_EQ(recipe.classifier.fuzzifier, std::nullopt);
  EXPECT_THAT(recipe.stages.image, ElementsAre("lbp", "glcm"));
}

TEST_F(Recipes, AnAssignedTextIsTakenAsItStands) {
  for (const std::string pattern : {"([^/]+)__", "[0-9]+_(.*)", R"(id=(\d{3}): #x)", ""}) {
    EXPECT_EQ(with({"parts.pattern=" + pattern}).parts.pattern, pattern);
  }
}

TEST_F(Recipes, AnyTextSurvivesBeingStoredInAModel) {
  const Names pieces = {"a",      " ",      ":",      "#", "'",    "\"", "\\", "-",  "[",    "{",
                        "*",      "&",      "!",      "~", "null", "\n", "\t", "瓷", "\x01", "\x7f",
                        "\u0085", "\u00a0", "\uFEFF", "?", "|",    "%",  ",",  "---"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Recipe recipe;
    for (int i = trial % 4; i >= 0; --i) recipe.training.good_class += pieces[random() % pieces.size()];
    recipe.routing.max_escape_rate = std::uniform_real_distribution(1e-9, 0.4)(random);
    const Recipe read = parse_recipe(to_yaml(recipe), "model");
    ASSERT_EQ(read.training.good_class, recipe.training.good_class);
    ASSERT_EQ(read.routing.max_escape_rate, recipe.routing.max_escape_rate);
  }
}

TEST_F(Recipes, GradingTermsAndRulesAreReadAndWritten) {
  const Recipe recipe = parse_recipe(to_yaml(parse_recipe(R"(
grading:
  terms:
    length:
      long: {trapezoid: [5, 10, .inf, .inf]}
  rules:
    - IF length is long THEN reject
)",
                                                          "r.yaml")),
                                     "model");
  const fuzzy::Term& term = recipe.grading.terms.at("length").at(0);
  EXPECT_EQ(term.name, "long");
  EXPECT_EQ(term.shape, fuzzy::Shape::trapezoid);
  EXPECT_THAT(term.points, ElementsAre(5, 10, HUGE_VAL, HUGE_VAL));
  EXPECT_THAT(recipe.grading.rules, ElementsAre("IF length is long THEN reject"));
  EXPECT_THAT(why_not("grading:\n  terms:\n    length:\n      long: {triangle: [3, 2, 1]}"),
              HasSubstr("r.yaml:4: grading.terms.length.long"));
  EXPECT_THAT(why_not("grading:\n  rules:\n    - IF class is crack THEN reject\n    - IF length is long THEN reject"),
              HasSubstr("r.yaml:4: grading.rules"));
}

TEST_F(Recipes, MistakesGiveFileLineKeyAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"routing:\n  max_atempts: 2",
       "r.yaml:2: routing.max_atempts: unknown key; did you mean 'routing.max_attempts'?"},
      {"ruoting:\n  max_attempts: 2", "r.yaml:1: ruoting: unknown key; did you mean 'routing'?"},
      {"parts:\nviews: 2", "r.yaml:2: views: unknown key; did you mean 'parts.views'?"},
      {"parts:\n  views: 2\n  views: 3", "r.yaml:3: parts: 'views' is given twice"},
      {"parts.views: 2\nparts: {views: 3}", "r.yaml:2: parts.views: given twice"},
      {"parts:\n  combine: wrost", "did you mean 'worst'?"},
      {"stages:\n  image:\n    - lbp\n    - glmc", "r.yaml:4: stages.image: 'glmc' is not one of"},
      {"stages: {cell: []}", "at least one stage"},
      {"routing:\n  automatic_above: 0,8", "write decimals with a point"},
      {"routing: {automatic_above: .nan}", "expected a number"},
      {"routing: {automatic_above: nan}", "expected a number"},
      {"routing: {max_escape_rate: 2}", "must be above 0 and below 0.5"},
      {"routing: {confident_defect: accept}", "not one of review, reject"},
      {"routing:\n  ambiguous_below: 0.9", "r.yaml:2: routing.ambiguous_below"},
      {"training: {seed: 010}", "leading zero"},
      {"training: {seed: 1.000}", "ambiguous"},
      {"training: {seed: 1e12}", "too large"},
      {"parts: {views: 1.5}", "whole number"},
      {"parts:\n  views:\n", "r.yaml:2: parts.views: a number is missing"},
      {"classifier: {fuzzifier: 1}", "must be above 1"},
      {"capture: {find_part: maybe}", "true or false"},
      {"capture: {region: [1, 2, 3]}", "[x, y, width, height]"},
      {"parts:\n  pattern: '(a'", "r.yaml:2: parts.pattern: '(a' is not a regular expression"},
      {"parts: {pattern: abc}", "has no group"},
      {"parts:\n  pattern: [0-9]+_(.*)", "single quotes"},
      {"parts:\n  pattern: \"(\\d+)\"", "single quotes"},
      {"parts:\n\tviews: 2", "r.yaml:2: indent with spaces"},
      {"parts:\n  views:2", "a space after the colon"},
      {"parts: {views: 2}\n---\nparts: {views: 3}", "second YAML document"},
      {"parts:\n  views:\u00a02\n  combine: mean", "no-break spaces"},
      {",", "stray comma"},
  };
  for (const auto& [yaml, message] : mistakes) EXPECT_THAT(why_not(yaml), HasSubstr(message)) << yaml;
  EXPECT_THAT(refusal([] { with({"parts.view=2"}); }),
              HasSubstr("--set: parts.view: unknown key; did you mean 'parts.views'?"));
  EXPECT_THAT(refusal([] { with({"parts.views"}); }), HasSubstr("key.path=value"));
}

TEST_F(Recipes, AsWindowsEditorsSaveThem) {
  for (const std::string& bytes :
       {std::string("\uFEFFparts:\r\n  views: 2\r\n"), std::string("# note\rparts:\r  views: 2"),
        as_utf16(u"\uFEFF---\r\nparts:\r\n\t\r\n  views: 2\t# 瓷\r\n")}) {
    EXPECT_EQ(load_recipe({put("r.yaml", bytes)}).parts.views, 2);
  }
}

TEST_F(Recipes, TheGlobalLocaleChangesNothing) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new German));
  const std::string yaml = to_yaml(with({"classifier.fuzzifier=1.250", "training.seed=12345"}));
  std::locale::global(before);
  EXPECT_THAT(yaml, AllOf(HasSubstr("fuzzifier: 1.25\n"), HasSubstr("seed: 12345\n")));
}

TEST_F(Recipes, SizeNestingAndAliasesHaveLimits) {
  EXPECT_THAT(why_not(std::string(kMaxYamlBytes + 1, '#')), HasSubstr("limit of 256 KiB"));
  EXPECT_THAT(why_not(std::string(1000, '[') + std::string(1000, ']')), HasSubstr("nested deeper"));
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    laughs += fmt::format("a{0}: &a{0} [*a{1} ,*a{1} ,*a{1} ,*a{1} ,]\n", i, i - 1);
  }
  EXPECT_THAT(why_not(laughs), HasSubstr("aliases written out"));
  EXPECT_THAT(why_not("a: &a [*a]"), HasSubstr("the value that holds it"));
  EXPECT_EQ(parse_recipe("parts: {views: &n 4}\nrouting: {max_attempts: *n}", "r.yaml").routing.max_attempts, 4);
}

TEST_F(Recipes, AModelTakesOnlyChangesThatNeedNoTraining) {
  const Recipe trained = with({"training.seed=7", "parts.views=2"});
  const Recipe adjusted = adjust_recipe(trained, {put("r.yaml", to_yaml(trained)), {"routing.max_attempts=1"}});
  EXPECT_EQ(adjusted.routing.max_attempts, 1);
  EXPECT_EQ(adjust_recipe(trained, {.assignments = {"capture.bit_depth=12"}}).parts.views, 2);
  EXPECT_THAT(refusal([&] { adjust_recipe(trained, {put("r.yaml", "training:\n  seed: 8")}); }),
              HasSubstr("r.yaml:2: training.seed: the model was trained with 7; train again to use 8"));
}

TEST_F(Recipes, AModelsOwnTermsKeepTheirUnit) {
  Recipe trained = load_recipe({.assignments = {"grading.terms={area: {tiny: {triangle: [0, 0, 30]}}}"}});
  EXPECT_EQ(adjust_recipe(trained, {.assignments = {"capture.pixel_size_mm=0.1"}}).grading.unit, Unit::px);
  trained.capture.pixel_size_mm = 0.1;
  EXPECT_THAT(refusal([&] { adjust_recipe(trained, {.assignments = {"capture.pixel_size_mm=auto"}}); }),
              HasSubstr("capture.pixel_size_mm: the grading terms are in millimetres"));
}

TEST_F(Recipes, TheDefaultFileStatesEveryDefault) {
  const fs::path file = source / "configs/default.yaml";
  EXPECT_EQ(to_yaml(load_recipe({file})), to_yaml(Recipe()));
  Names stated;
  for (const YamlValue& entry : parse_yaml(read_file(file, kMaxYamlBytes), "default.yaml").items) {
    if (entry.kind != YamlValue::Kind::map) stated.push_back(entry.path);
    for (const YamlValue& item : entry.items) stated.push_back(item.path);
  }
  EXPECT_THAT(stated, ::testing::UnorderedElementsAreArray(recipe_keys()));
}

TEST_F(Recipes, EveryShippedRecipeLoadsAndOnlyOneRejectsDefects) {
  Names rejecting;
  for (const fs::directory_entry& entry : fs::directory_iterator(source / "configs")) {
    const fs::path& file = entry.path();
    if (file.extension() != ".yaml" || file.filename().string().starts_with("station")) continue;
    if (load_recipe({file}).routing.confident_defect == Route::reject) rejecting.push_back(file.filename());
  }
  EXPECT_THAT(rejecting, ElementsAre("reject.yaml"));
}

TEST_F(Recipes, TheReferenceNamesEveryKey) {
  const std::string page = read_file(source / "docs/recipe.md", kMebibyte);
  for (const std::string& key : recipe_keys()) EXPECT_NE(page.find("| `" + key + "` |"), page.npos) << key;
}

}  // namespace kilnsight::input_test
