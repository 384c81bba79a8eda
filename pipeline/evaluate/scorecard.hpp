#pragma once

#include <map>

#include "kilnsight/pipeline/evaluation.hpp"
#include "report/pages/gallery.hpp"

namespace kilnsight {

/// Gathers the outcomes of one or several models, and their worst mistakes.
class Scorecard {
 public:
  explicit Scorecard(const EvaluationOptions& options);

  void inspect(const Inspector& inspector, const Dataset& dataset, int fold,
               const std::function<void(double)>& progress);
  /// Also writes any report. `subject` says what was evaluated.
  Evaluation finish(const std::string& subject) const;

 private:
  const EvaluationOptions& options_;
  std::filesystem::path report_file_;
  Gallery mistakes_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, int> part_numbers_;
  std::size_t images_in_training_ = 0;
  std::size_t marks_ = 0;
  std::size_t marks_found_ = 0;
};

}  // namespace kilnsight
