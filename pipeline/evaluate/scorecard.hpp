#pragma once

#include <map>

#include "evaluate/evaluation_page.hpp"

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
  void count_marks(const Inspector& inspector, const Dataset& dataset, const Example& example,
                   const InspectedPart& inspected);

  const EvaluationOptions& options_;
  std::filesystem::path report_file_;
  Gallery mistakes_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, int> part_numbers_;
  double max_escape_rate_ = 0;
  std::size_t images_in_training_ = 0;
  std::size_t images_from_review_ = 0;
  std::size_t marks_ = 0;
  std::size_t marks_missed_ = 0;
  /// The first of those.
  std::vector<MissedMark> pictured_;
};

}  // namespace kilnsight
