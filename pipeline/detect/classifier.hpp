#pragma once

#include <optional>
#include <vector>

#include "kilnsight/fuzzy/embedding.hpp"
#include "kilnsight/fuzzy/fuzzify.hpp"
#include "kilnsight/fuzzy/kernels.hpp"
#include "kilnsight/fuzzy/neighbours.hpp"
#include "kilnsight/fuzzy/normaliser.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"

namespace kilnsight {

/// From features as measured to features as classified.
struct Preparation {
  /// The normaliser, as (x − offset) · gain.
  fuzzy::FloatVector offset;
  fuzzy::FloatVector gain;
  std::optional<fuzzy::FuzzifiedFeatures> fuzzified;

  Eigen::Index width() const { return offset.size() * (fuzzified ? 3 : 1); }
  /// Fills the first rows of `prepared`. Unless fuzzified, `features` may be only the first few.
  void apply(const fuzzy::FloatRows& features, fuzzy::FloatMatrix& prepared) const;
  fuzzy::FloatMatrix apply(const fuzzy::FloatRows& features) const;
};

/// One fuzzy prototype classifier. Its last class is `unknown`.
struct Voter {
  fuzzy::Embedding embedding;
  fuzzy::Prototypes prototypes;
  /// Memberships sum to one, so they cannot say "none of these". A further prototype of `unknown` is therefore taken
  /// to lie at this squared distance from every cell.
  float reach = 1e30F;
  /// If set, these give the memberships of every cell that the prototypes do not clear outright.
  std::optional<fuzzy::Neighbours> neighbours;
};

/// A voter's verdicts on one batch of prepared cells after another. Keeps its memory, so use one for each thread.
class Ballot {
 public:
  explicit Ballot(const Voter& voter);

  void cast(const fuzzy::FloatRows& prepared);

  /// A cell's log-odds of being defective.
  float score(Eigen::Index cell) const { return scores_[cell]; }
  /// Adds how a cell's membership in "defective" divides among the classes, times `weight`.
  void add_shares(Eigen::Index cell, float weight, float* shares) const;
  /// A cell's membership in each prototype, and last in the one at `reach`.
  auto memberships(Eigen::Index cell) const { return memberships_.row(cell); }

 private:
  void consult_neighbours(Eigen::Index cell);

  const Voter& voter_;
  fuzzy::PackedCentres<float> centres_;
  Eigen::Index good_prototypes_;
  fuzzy::FloatMatrix ramps_;
  fuzzy::FloatMatrix points_;
  fuzzy::FloatMatrix memberships_;
  fuzzy::FloatMatrix neighbour_shares_;
  std::vector<float> scores_;
};

/// A small voter that sees only a cell's own measures, and clears plain surface at a fifth of the cost.
struct Screen {
  Voter voter;
  /// Hardly any training cell that the voters find suspicious scores below this.
  float threshold = 0;
};

/// Voters that were each trained without one fold of the parts. A cell's score is the mean of theirs.
struct Classifier {
  Preparation preparation;
  std::optional<Screen> screen;
  std::vector<Voter> voters;
  /// The mean and spread of each feature on good surface.
  fuzzy::Normaliser good_surface;
};

/// A cell that scores below this with one voter is good beyond doubt, and no other is asked.
inline constexpr float kClearlyGood = -5;

}  // namespace kilnsight
