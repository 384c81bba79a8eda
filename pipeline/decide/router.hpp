#pragma once

#include <span>

#include "config/grading.hpp"
#include "decide/calibration.hpp"
#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {

/// Turns a part's evidence into its record, by one recipe's calibration, rules and routes.
class Router {
 public:
  Router(const Model& model, Recipe recipe);

  Record decide(const std::string& part, std::span<const Attempts> views, int attempt) const;

  const Recipe& recipe() const { return recipe_; }
  const Calibration& calibration() const { return calibration_; }

 private:
  struct Shot;
  struct View;

  Shot grade(const Evidence& evidence) const;
  View settle(const Attempts& attempts) const;
  HeldOutScores held_out_scores(bool with_rules) const;
  void list_regions(const Shot& shot, Record& record) const;
  void describe(std::span<const View> views, Record& record) const;
  void route(std::span<const View> views, Record& record) const;
  bool confident_defect(double score) const;

  Model model_;
  Recipe recipe_;
  Grader grader_;
  /// Rules may ask for a region's membership, and rules change the calibration; so they see the one without them.
  Calibration before_rules_;
  Calibration calibration_;
};

}  // namespace kilnsight
