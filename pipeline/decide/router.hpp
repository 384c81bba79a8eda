#pragma once

#include <span>

#include "decide/calibration.hpp"
#include "decide/grader.hpp"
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
  struct GradedFrame;
  struct View;
  /// A record lists the regions that come close to its strongest, and those that are plainly defects. One that is like
  /// no trained class must be plainer, since real parts carry many harmless specks.
  struct PlainScores {
    /// What held-out good surface reaches five times in two images, and once in ten.
    double trained;
    double unknown;
  };

  GradedFrame measure_regions(const Evidence& evidence) const;
  void apply_rules(const Record& part, std::span<const Region> defects, GradedFrame& frame) const;
  /// Also gives the record its size and shade, and returns what `sort_part` does.
  std::optional<Deviation> grade(std::span<View> views, Record& record) const;
  View gather(std::span<const Evidence> attempts) const;
  PlainScores plain_scores() const;
  HeldOutScores held_out_scores(bool with_rules) const;
  void list_regions(const GradedFrame& frame, Record& record) const;
  void describe(std::span<const View> views, Record& record) const;
  static const GradedFrame* first_frame(std::span<const View> views, bool (*test)(const GradedFrame&));
  void route(std::span<const View> views, const std::optional<Deviation>& doubt, Record& record) const;
  bool confident_defect(double score) const;
  /// The mean of its attempts, unless one is a confident defect.
  double score_of(const View& view) const;

  Model model_;
  Recipe recipe_;
  Grader grader_;
  PlainScores plain_;
  /// Rules may ask for a region's membership, and rules change the calibration; so they see the one without them.
  Calibration before_rules_;
  Calibration calibration_;
};

}  // namespace kilnsight
