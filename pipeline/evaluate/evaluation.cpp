#include "kilnsight/pipeline/evaluation.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "base/statistics.hpp"
#include "evaluate/mistakes.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

using OutcomeTest = bool (*)(const Outcome&);

bool is_truly_defective(const Outcome& outcome) { return !is_truly_good(outcome); }
bool was_accepted(const Outcome& outcome) { return outcome.record.route == Route::accept; }

Rate rate_among(std::span<const Outcome> outcomes, OutcomeTest counts, OutcomeTest happened) {
  Rate rate;
  std::set<int> parts;
  std::set<int> parts_with_event;
  for (const Outcome& outcome : outcomes) {
    if (!counts(outcome)) continue;
    ++rate.records;
    parts.insert(outcome.part);
    if (!happened(outcome)) continue;
    ++rate.events;
    parts_with_event.insert(outcome.part);
  }
  rate.parts = parts.size();
  rate.parts_with_event = parts_with_event.size();
  return rate;
}

std::optional<double> mean_auroc(std::span<const Outcome> outcomes) {
  struct Scores {
    std::vector<double> good;
    std::vector<double> defective;
  };
  std::map<int, Scores> folds;
  for (const Outcome& outcome : outcomes) {
    Scores& scores = folds[outcome.fold];
    (is_truly_good(outcome) ? scores.good : scores.defective)
        .push_back(outcome.record.score.value_or(std::numeric_limits<double>::infinity()));
  }
  double sum = 0;
  int ranked = 0;
  for (const auto& [fold, scores] : folds) {
    if (scores.good.empty() || scores.defective.empty()) continue;
    sum += area_under_roc(scores.good, scores.defective);
    ++ranked;
  }
  return ranked == 0 ? std::nullopt : std::optional(sum / ranked);
}

std::string class_given(const Record& record) { return record.class_name.value_or("(none)"); }
std::string route_given(const Record& record) { return name_of(record.route); }

/// `columns` are shown even if empty; any others that occur follow them.
CountTable count_by_truth(std::span<const Outcome> outcomes, const Names& rows, Names columns,
                          std::string (*column_of)(const Record&)) {
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  std::set<std::string, std::greater<>> occurring;
  for (const Outcome& outcome : outcomes) {
    ++counts[{outcome.truth, column_of(outcome.record)}];
    occurring.insert(column_of(outcome.record));
  }
  for (const std::string& column : columns) occurring.erase(column);
  columns.insert(columns.end(), occurring.begin(), occurring.end());

  CountTable table{.rows = rows, .columns = columns};
  for (const std::string& row : rows) {
    auto& line = table.counts.emplace_back();
    for (const std::string& column : columns) line.push_back(counts[{row, column}]);
  }
  return table;
}

Names true_classes(std::span<const Outcome> outcomes) {
  std::set<std::string> names;
  for (const Outcome& outcome : outcomes) names.insert(outcome.truth);
  Names classes(names.begin(), names.end());
  std::stable_partition(classes.begin(), classes.end(), [](const std::string& name) { return name == "good"; });
  return classes;
}

/// Failed captures, unfamiliar surfaces and the plant's rules stop a part at any threshold.
bool depends_on_threshold(const Record& record) {
  return record.reason == Reason::good || record.reason == Reason::borderline || record.reason == Reason::ambiguous ||
         record.reason == Reason::defect;
}

/// By membership, which is calibrated and so comparable between folds; the score parts those that round to 0 or 1.
std::vector<TradeOff> sweep_threshold(std::span<const Outcome> outcomes, double good, double defective) {
  std::map<std::pair<double, double>, TradeOff> steps;
  for (const Outcome& outcome : outcomes) {
    const Record& record = outcome.record;
    if (!depends_on_threshold(record)) continue;
    TradeOff& step = steps[{-membership_in(record, "good").value_or(0), record.score.value_or(0)}];
    ++(is_truly_good(outcome) ? step.good_accepted : step.escapes);
  }
  std::vector<TradeOff> curve(1);
  TradeOff passed;
  for (const auto& [threshold, step] : steps) {
    passed.good_accepted += step.good_accepted;
    passed.escapes += step.escapes;
    curve.push_back({passed.good_accepted / good, passed.escapes / defective});
  }
  return curve;
}

}  // namespace

double Rate::share() const { return records == 0 ? 0 : static_cast<double>(events) / static_cast<double>(records); }

double Rate::upper_bound() const { return binomial_upper_bound(parts_with_event, parts, 0.95); }

Evaluation evaluate(std::span<const Outcome> outcomes) {
  const Names classes = true_classes(outcomes);
  const Names usual_routes = {name_of(Route::accept), name_of(Route::review), name_of(Route::resample)};
  Evaluation evaluation{
      .good_accepted = rate_among(outcomes, is_truly_good, was_accepted),
      .false_rejects = rate_among(outcomes, is_truly_good, is_false_reject),
      .escapes = rate_among(outcomes, is_truly_defective, is_escape),
      .auroc = mean_auroc(outcomes),
      .routes = count_by_truth(outcomes, classes, usual_routes, route_given),
      .confusion = count_by_truth(outcomes, classes, classes, class_given),
      .provisional = std::ranges::any_of(outcomes, [](const Outcome& outcome) { return outcome.record.provisional; }),
  };
  evaluation.tolerated_escapes = std::ranges::count_if(outcomes, [](const Outcome& outcome) {
    return is_escape(outcome) && std::ranges::any_of(outcome.record.regions, &Region::tolerated);
  });
  for (const Outcome& outcome : outcomes) {
    if (!is_truly_good(outcome) || was_accepted(outcome) || outcome.record.detail.empty()) continue;
    if (evaluation.stopped_by_checks++ == 0) evaluation.stopped_example = outcome.record.detail;
  }
  if (evaluation.good_accepted.records > 0 && evaluation.escapes.records > 0) {
    evaluation.trade_off = sweep_threshold(outcomes, static_cast<double>(evaluation.good_accepted.records),
                                           static_cast<double>(evaluation.escapes.records));
  }
  return evaluation;
}

}  // namespace kilnsight
