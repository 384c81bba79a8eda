#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kilnsight/fuzzy/embedding.hpp"
#include "kilnsight/fuzzy/fuzzify.hpp"
#include "kilnsight/fuzzy/neighbours.hpp"
#include "kilnsight/fuzzy/normaliser.hpp"
#include "kilnsight/fuzzy/odds.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"

// A cell's score is its log-odds of being defective.
namespace kilnsight {

/// From features as measured to features as classified.
struct Preprocessing {
  /// The normaliser, as (x − offset) · gain.
  fuzzy::FloatVector offset;
  fuzzy::FloatVector gain;
  std::optional<fuzzy::FuzzifiedFeatures> fuzzified;

  Eigen::Index width() const { return offset.size() * (fuzzified ? 3 : 1); }
  /// Fills the first rows of `prepared`. Unless fuzzified, `features` may be only the first few.
  void apply(const fuzzy::FloatRows& features, fuzzy::FloatMatrix& prepared) const;
  fuzzy::FloatMatrix apply(const fuzzy::FloatRows& features) const;
};

/// One fuzzy prototype classifier of an ensemble. Its last class is `unknown`.
struct Member {
  fuzzy::Embedding embedding;
  fuzzy::Prototypes prototypes;
  /// Memberships sum to one, so they cannot say "none of these". A noise prototype, of the class `unknown`, is
  /// therefore taken to lie at this squared distance from every cell.
  float noise_distance = 1e30F;
  /// If set, these give the memberships of every cell that the prototypes do not clear outright.
  std::optional<fuzzy::Neighbours> neighbours;
};

/// A cascade's first stage: a small member that sees only the cheap features, and clears plain surface at a fifth of
/// the cost.
struct CascadeStage {
  Member member;
  /// Hardly any training cell that the ensemble finds defective scores below this.
  float threshold = 0;
};

/// Quantiles of the scores of held-out good cells.
struct CellThresholds {
  /// A cell that scores below this with one member is good beyond doubt, and no other is asked.
  float clear = -HUGE_VALF;
  /// Cells that score above this are grouped into regions.
  float suspicious = 0;
};

/// An ensemble whose members were each trained without one fold of the parts. A cell's score is the mean of theirs.
struct Classifier {
  Preprocessing preprocessing;
  std::optional<CascadeStage> first_stage;
  std::vector<Member> members;
  CellThresholds thresholds;
  /// The mean and spread of each feature on good surface.
  fuzzy::Normaliser good_surface;

  /// All members, or only the one that never saw a fold.
  std::span<const Member> ensemble(std::optional<int> held_out_fold = {}) const {
    return held_out_fold ? std::span(&members.at(*held_out_fold), 1) : std::span(members);
  }
};

/// Runs a member on one batch of preprocessed cells after another. Keeps its memory, so use one for each thread.
class Predictor {
 public:
  /// Neighbours are consulted only for cells whose prototypes score over `clear`.
  explicit Predictor(const Member& member, float clear = -HUGE_VALF);

  void predict(const fuzzy::FloatRows& prepared);
  /// With a row for each of `Embedding::apply_to_mixtures`.
  void predict_mixtures(const fuzzy::FloatVector& cell, const fuzzy::FloatVector& other,
                        std::span<const std::vector<int>> groups);

  float score(Eigen::Index cell) const { return scores_[cell]; }
  /// Adds how a cell's membership in "defective" divides among the classes, times `weight`.
  void add_shares(Eigen::Index cell, float weight, float* shares) const;
  /// A cell's membership in each prototype, and last in the noise prototype.
  auto memberships(Eigen::Index cell) const { return odds_.memberships(cell); }

 private:
  void score_points(Eigen::Index rows);
  void consult_neighbours();

  const Member& member_;
  float clear_;
  fuzzy::PrototypeOdds odds_;
  fuzzy::FloatMatrix units_;
  fuzzy::FloatMatrix points_;
  fuzzy::FloatMatrix neighbour_shares_;
  std::vector<float> scores_;
};

/// One for each of `classifier.ensemble(held_out_fold)`.
std::vector<Predictor> make_predictors(const Classifier& classifier, std::optional<int> held_out_fold = {});

}  // namespace kilnsight
