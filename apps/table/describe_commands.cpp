#include <fmt/format.h>

#include "kilnsight/fuzzy/extraction.hpp"
#include "kilnsight/fuzzy/ranking.hpp"
#include "table/fitting.hpp"
#include "table/labels.hpp"
#include "table/outcome.hpp"
#include "table/rule_file.hpp"

// `table rank` and `table rules`: what sets a table's classes apart.
namespace kilnsight::table {
namespace {

/// The rows of a table that have a class.
struct LabelledRows {
  LabelledRows(const TableOptions& options, const std::string& label) {
    Grid grid = read_grid(options);
    const Labels all = read_labels(grid, label);
    const Samples table = to_samples(std::move(grid), options, {label});
    const std::vector<int> rows = all.labelled();
    features = table.features;
    classes = all.classes;
    values = picked(table.values, rows);
    labels = picked(all.of_row, rows);
    notes = {table.note()};
    if (rows.size() < all.of_row.size()) {
      notes.push_back(fmt::format("Rows left out for having no class: {}.", all.of_row.size() - rows.size()));
    }
  }

  Names features;
  Names classes;
  fuzzy::Matrix values;
  std::vector<int> labels;
  Names notes;
};

std::string term_in_words(const fuzzy::Term& term) {
  const std::vector<double>& at = term.points;
  if (std::isinf(at[0])) return fmt::format("fully up to {}, not from {}", at[2], at[3]);
  if (std::isinf(at[3])) return fmt::format("fully from {}, not up to {}", at[1], at[0]);
  return fmt::format("fully from {} to {}, not outside {} to {}", at[1], at[2], at[0], at[3]);
}

Sheet term_sheet(const fuzzy::Vocabulary& vocabulary) {
  Sheet sheet{{{"feature"}, {"term"}, {"holds"}}};
  for (const auto& [feature, terms] : vocabulary) {
    for (const fuzzy::Term& term : terms) sheet.add_row({feature, term.name, term_in_words(term)});
  }
  return sheet;
}

Sheet rule_sheet(const fuzzy::Extraction& extraction) {
  Sheet sheet{{{"rule"}, {"covered"}, {"agreement"}, {"text"}}};
  for (int rule = 0; rule < std::ssize(extraction.support); ++rule) {
    const fuzzy::RuleSupport& support = extraction.support[rule];
    sheet.add_row({rule + 1, support.covered, support.agreement, fuzzy::to_text(extraction.base.rules[rule])});
  }
  return sheet;
}

fuzzy::Extraction extracted_rules(LabelledRows& rows, const RulesCommand& command) {
  const fuzzy::Matrix samples = FeatureSpace(rows.values, command.fit)(rows.values);
  const fuzzy::Prototypes classifier =
      fit_prototypes(samples, rows.labels, rows.classes.size(), command.prototypes, command.fit, command.fuzzifier);
  if (classifier.merged > 0) rows.notes.push_back(merged_prototypes_warning(classifier.merged));
  const std::vector<int> nearest = classifier.nearest(samples);
  const std::vector<int> verdicts = fuzzy::hard_labels(classifier.class_memberships(samples));
  fuzzy::Extraction extraction =
      fuzzy::extract_rules({rows.values, rows.features, rows.classes, nearest, verdicts}, command.conditions);
  if (extraction.base.rules.empty()) throw std::invalid_argument("every feature is constant, so there are no rules");
  return extraction;
}

}  // namespace

Answer run(const RankCommand& command) {
  const LabelledRows rows(command.table, command.label);
  Outcome outcome{.rows = {{{"rank"}, {"feature"}, {"score"}}}, .rows_key = "features", .notes = rows.notes};
  int rank = 0;
  const auto classes = static_cast<int>(rows.classes.size());
  for (const auto [feature, score] : fuzzy::rank_features(rows.values, rows.labels, classes, command.measure)) {
    outcome.rows.add_row({++rank, rows.features[feature], score});
  }
  outcome.facts = {{"classes", rows.classes}};
  outcome.summary = {"A score is 0 where the classes coincide on a feature, and 1 where each has a value of its own."};
  return outcome.in(command.table.format);
}

Answer run(const RulesCommand& command) {
  check_distinct_files(command.save, command.table.file);
  LabelledRows rows(command.table, command.label);
  const fuzzy::Extraction extraction = naming_file(command.table.file, [&] { return extracted_rules(rows, command); });
  if (!command.save.empty()) write_file(command.save, rule_file_text(extraction.base));

  const Sheet terms = term_sheet(extraction.base.terms);
  Outcome outcome{.rows = rule_sheet(extraction), .rows_key = "rules", .appendices = {terms}, .notes = rows.notes};
  outcome.facts = {{"classes", rows.classes}, {"agreement", extraction.agreement}, {"terms", terms}};
  outcome.summary = {fmt::format("Together the rules agree with the prototype classifier on {:.1f}% of these {} rows.",
                                 100 * extraction.agreement, rows.labels.size())};
  return outcome.in(command.table.format);
}

}  // namespace kilnsight::table
