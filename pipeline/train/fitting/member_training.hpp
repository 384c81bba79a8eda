#pragma once

#include "train/fitting/mining.hpp"

namespace kilnsight {

inline constexpr int kNoFold = -1;

/// What one member learns from, and how long.
struct MemberOptions {
  std::span<const Bag> bags;
  const Preprocessing& preprocessing;
  /// The fold to leave out, or kNoFold.
  int held_out = kNoFold;
  /// Of gradient descent. With none, there is no embedding, and the prototypes lie among the features themselves.
  int steps = 0;
  double fuzzifier = 2;
  /// Whether it is a cascade's first stage: small, and blind to all but the cheap features.
  bool first_stage = false;
};

Member train_member(const TrainingContext& context, const MemberOptions& options);

/// The recipe's fuzzifier or, for `auto`, the one that best ranks the bags of a held-out fold.
double settle_fuzzifier(const TrainingContext& context, MemberOptions options);

}  // namespace kilnsight
