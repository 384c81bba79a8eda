#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/report.hpp"

// How well records agree with the truth.
namespace kilnsight {

struct Outcome {
  Record record;
  /// "good" or a defect class.
  std::string truth;
  /// Equal for records of one physical part.
  int part = 0;
  /// Equal for records from one model; scores of different models are not compared.
  int fold = 0;
};

/// How often something happened. Shots of one part are not independent, so the bound counts parts.
struct Rate {
  std::size_t events = 0;
  std::size_t records = 0;
  std::size_t parts_with_event = 0;
  std::size_t parts = 0;

  /// Of the records; 0 if there are none.
  double share() const;
  /// With 95% confidence, the share of parts with an event is no higher (Clopper and Pearson, one-sided).
  double upper_bound() const;
};

/// Records by true class (rows, good first) and by what became of them (columns).
struct CountTable {
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<std::vector<std::size_t>> counts;
};

/// What one threshold on the membership in good would give.
struct TradeOff {
  double good_accepted = 0;
  double escapes = 0;
};

struct Evaluation {
  /// What to do next, in one sentence. `evaluate` on bare outcomes leaves it empty.
  std::string recommendation;
  Rate good_accepted;
  /// Good records that were called a confident defect, or rejected.
  Rate false_rejects;
  /// Defective records that were accepted.
  Rate escapes;
  /// The mean over the folds that have both good and defective records. No score counts as the most defective.
  std::optional<double> auroc;
  CountTable routes;
  /// Against the class of the record, or "(none)" where no image could be judged.
  CountTable confusion;
  /// From the strictest threshold to the loosest; empty without both good and defective records.
  std::vector<TradeOff> trade_off;
  bool provisional = false;
  /// Images among those judged that the model was trained on.
  std::size_t images_in_training = 0;
  /// Those that were labelled only because a model stopped them.
  std::size_t images_from_review = 0;
  /// Escapes with a region that the plant's rules tolerate.
  std::size_t tolerated_escapes = 0;
  /// YOLO's boxes and polygons, and those that a region touches.
  std::size_t marks = 0;
  std::size_t marks_found = 0;
  /// Good records that a check of the frame or of the whole part stopped, and the detail of one.
  std::size_t stopped_by_checks = 0;
  std::string stopped_example;
};

Evaluation evaluate(std::span<const Outcome> outcomes);

/// The figures and tables, as lines for a terminal.
std::string evaluation_in_words(const Evaluation& evaluation);
/// The same as one line of JSON, without a line break.
std::string evaluation_json_text(const Evaluation& evaluation);

struct EvaluationOptions {
  /// Whether each image gets a record of its own, in place of each part. The recipe's `parts.views` must then be 1.
  bool each_image = false;
  /// A page with the figures, the trade-off and the worst mistakes.
  std::optional<ReportOptions> report;
  Notify warn;
  /// Told the share of the work that is done, from one thread at a time.
  std::function<void(double share)> progress;
};

/// Inspects the data set. A part with any defective image is defective, of its most frequent defect class.
Evaluation evaluate_model(const Inspector& inspector, const Dataset& dataset, const EvaluationOptions& options = {});

/// Trains once for each fold of parts, without it, and inspects it. Throws InputError.
Evaluation cross_validate(const Dataset& dataset, const Recipe& recipe, int folds,
                          const EvaluationOptions& options = {});

}  // namespace kilnsight
