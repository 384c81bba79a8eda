#include "kilnsight/fuzzy/rules.hpp"

#include "data.hpp"
#include "kilnsight/fuzzy/extraction.hpp"
#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight::fuzzy {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

/// As in reference/make_expected.py.
RuleClassifier grading_rules(Conjunction conjunction) {
  const Vocabulary terms = {
      {"length",
       {{"short", Shape::trapezoid, {-kEndless, -kEndless, 2, 8}},
        {"medium", Shape::triangle, {3, 9, 16}},
        {"long", Shape::trapezoid, {10, 18, kEndless, kEndless}}}},
      {"contrast", {{"low", Shape::gaussian, {0.1, 0.15}}, {"high", Shape::trapezoid, {0.2, 0.6, 0.9, 1.2}}}}};
  const std::vector<Rule> rules = {parse_rule("IF length is long AND contrast is high THEN reject"),
                                   parse_rule("IF length is short AND contrast is not high THEN tolerate"),
                                   parse_rule("IF length is medium OR length is long AND contrast is low THEN review"),
                                   parse_rule("IF length is medium AND contrast is high THEN reject")};
  return {{terms, rules, conjunction}, {"length", "contrast"}};
}

TEST(Terms, VerticalSidesBelongToTheSet) {
  const Term band{"band", Shape::trapezoid, {1, 1, 2, 2}};
  EXPECT_EQ(degree(band, 1), 1);
  EXPECT_EQ(degree(band, 2), 1);
  EXPECT_EQ(degree(band, 2.001), 0);
  EXPECT_EQ(degree(band, std::nan("")), 0);
}

TEST(Terms, BadPointsAreRefused) {
  EXPECT_THAT([] { check_term({"t", Shape::triangle, {1, 2}}); }, refuses("three corners"));
  EXPECT_THAT([] { check_term({"t", Shape::trapezoid, {1, 3, 2, 4}}); }, refuses("lowest to highest"));
  EXPECT_THAT([] { check_term({"t", Shape::trapezoid, {1, 2, 3, kEndless}}); }, refuses("shoulder"));
  EXPECT_THAT([] { check_term({"t", Shape::gaussian, {1, 0}}); }, refuses("sigma above zero"));
}

TEST(Sets, OperationsAndClosenessMatchWorkedValues) {
  const Vector a{{0, 0.4, 1, 0.7}};
  const Vector b{{0.2, 0.8, 0.6, 0.7}};
  EXPECT_TRUE(close(set_union(a, b), Matrix{{0.2, 0.8, 1, 0.7}}, 0));
  EXPECT_TRUE(close(set_intersection(a, b), Matrix{{0, 0.4, 0.6, 0.7}}, 0));
  EXPECT_TRUE(close(complement(a), Matrix{{1, 0.6, 0, 0.3}}, 1e-15));
  EXPECT_THAT(support(a), testing::ElementsAre(1, 2, 3));
  EXPECT_NEAR(closeness(a, b, Closeness::hamming), 0.75, 1e-12);
  EXPECT_NEAR(closeness(a, b, Closeness::euclidean), 0.7, 1e-12);
  EXPECT_NEAR(closeness(a, b, Closeness::lattice), (0.7 + 1 - 0.2) / 2, 1e-12);
}

TEST(Sets, AnObjectBelongsToTheClosestPattern) {
  const int labels[] = {0, 0, 1};
  const Patterns patterns = Patterns::fit(Matrix{{1, 0}, {0.8, 0.2}, {0.1, 0.9}}, labels, 2, Closeness::hamming);
  EXPECT_TRUE(close(patterns.closenesses(Matrix{{0.7, 0.3}}), Matrix{{0.8, 0.4}}, 1e-12));
  EXPECT_TRUE(close(patterns.class_memberships(Matrix{{0.7, 0.3}}, 2), Matrix{{0.9, 0.1}}, 1e-12));
}

TEST(Rules, InferenceAgreesWithFuzzylite) {
  const Matrix inputs = reference("rule_inputs");
  for (const auto& [conjunction, name] : {std::pair(Conjunction::min, "min"), {Conjunction::product, "product"}}) {
    const RuleClassifier classifier = grading_rules(conjunction);
    const Matrix expected = reference(std::string("fuzzylite_") + name);
    for (int row = 0; row < inputs.rows(); ++row) {
      EXPECT_TRUE(close(classifier.fuse(classifier.strengths(inputs.row(row))), expected.row(row), 1e-5)) << row;
    }
  }
}

TEST(Rules, GiveTheirChainOfReasons) {
  EXPECT_THAT(grading_rules(Conjunction::min).reasons(1, Vector{{3.5, 0.24}}),
              testing::ElementsAre("length 3.5 is short (0.75)", "contrast 0.24 is not high (0.90)"));
}

TEST(Rules, AMissingValueMeetsNotEvenANegatedCondition) {
  const RuleClassifier classifier = grading_rules(Conjunction::min);
  EXPECT_TRUE(close(classifier.fuse(classifier.strengths(Vector{{1, std::nan("")}})), Matrix{{0, 0, 0}}, 0));
}

TEST(Rules, TextSurvivesARoundTrip) {
  EXPECT_EQ(to_text(parse_rule("  if \"kiln zone\" IS Not hot\tor \"and\" is x And b is y then \"glaze \\\"run\" ")),
            "IF \"kiln zone\" is not hot OR \"and\" is x AND b is y THEN \"glaze \\\"run\"");
}

TEST(Rules, BadTextIsRefusedInWords) {
  EXPECT_THAT([] { parse_rule(""); }, refuses("expected IF, but found the end"));
  EXPECT_THAT([] { parse_rule("IF a = b THEN c"); }, refuses("expected 'is', but found '='"));
  EXPECT_THAT([] { parse_rule("IF a is very long THEN c"); }, refuses("found 'long'"));
  EXPECT_THAT([] { parse_rule("IF a is b AND THEN c"); }, refuses("expected a variable"));
  EXPECT_THAT([] { parse_rule("IF a is b THEN c d"); }, refuses("found 'd'"));
  EXPECT_THAT([] { parse_rule("IF a is \"b THEN c"); }, refuses("quote is not closed"));
}

TEST(Extraction, DescribesEachClusterByThePlantedFeatures) {
  const Blobs data = blobs(Matrix{{0, 0, 0}, {0, 8, 0}, {0, 0, 8}, {0, 8, 8}}, 60, 1);
  std::vector<int> verdicts;
  for (const int centre : data.labels) verdicts.push_back(centre == 1 || centre == 2);
  const Extraction found = extract_rules({data.samples, {"noise", "a", "b"}, {"even", "odd"}, data.labels, verdicts});

  ASSERT_THAT(found.base.rules, testing::SizeIs(4));
  EXPECT_FALSE(found.base.terms.contains("noise"));
  EXPECT_GT(found.agreement, 0.95);
  for (int rule = 0; rule < 4; ++rule) {
    EXPECT_EQ(found.base.rules[rule].conclusion, rule == 1 || rule == 2 ? "odd" : "even");
    EXPECT_THAT(found.base.rules[rule].alternatives.front(), testing::SizeIs(2));
    EXPECT_GT(found.support[rule].covered, 45);
    EXPECT_GT(found.support[rule].agreement, 0.8);
  }
}

TEST(Extraction, ReportsLowAgreementWhereNoRuleFits) {
  std::vector<int> alternating(400);
  for (int row = 0; row < 400; ++row) alternating[row] = row % 2;
  EXPECT_LT(extract_rules({noise(400, 2), {"a", "b"}, {"x", "y"}, alternating, alternating}).agreement, 0.62);
  EXPECT_THAT(extract_rules({Matrix::Ones(400, 2), {"a", "b"}, {"x", "y"}, alternating, alternating}).base.rules,
              testing::IsEmpty());
}

}  // namespace
}  // namespace kilnsight::fuzzy
