#pragma once

#include <optional>
#include <string>

#include "kilnsight/pipeline/evaluation.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "kilnsight/pipeline/train.hpp"

// Ways to get records whose truth is known, and to evaluate them.
namespace kilnsight {

struct TrialOptions {
  /// Whether each image gets a record of its own, in place of each part. The recipe's `parts.views` must then be 1.
  bool each_image = false;
  /// A page with the figures, the trade-off and the worst mistakes.
  std::optional<ReportOptions> report;
  Notify warn;
  Progress progress;
};

/// Inspects the data set. A part with any defective image is defective, of its most frequent defect class.
Evaluation evaluate_model(const Inspector& inspector, const Dataset& dataset, const TrialOptions& options = {});

/// Trains once for each fold of parts, without it, and inspects it. Throws InputError.
Evaluation evaluate_folds(const Dataset& dataset, const Recipe& recipe, int folds, const TrialOptions& options = {});

/// What a new model can be expected to do, from its held-out images, and what to look at again: lines for a terminal.
std::string training_summary(const Training& training);

}  // namespace kilnsight
