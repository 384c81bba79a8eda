#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kilnsight/fuzzy/cluster.hpp"

namespace kilnsight::fuzzy {

/// A classifier whose prototypes are the centres from clustering each class alone.
struct Prototypes {
  /// In the order of their classes.
  Matrix centres;
  /// The class of each centre, from 0 to `classes` − 1.
  std::vector<int> labels;
  int classes = 0;
  double fuzzifier = 2;
  /// How many centres ran together with another of their class while fitting.
  int merged = 0;

  /// `counts` has an entry for each class: its prototypes, or unset to choose by validity. A class never gets more
  /// than it has samples, so an empty one gets none. `options.clusters` is ignored. Throws std::invalid_argument.
  static Prototypes fit(const Matrix& samples, std::span<const int> labels, std::span<const std::optional<int>> counts,
                        const ClusterOptions& options);

  /// Samples × classes: memberships to all prototypes together, summed for each class.
  Matrix class_memberships(const Matrix& samples) const;
  std::vector<int> nearest(const Matrix& samples) const;
};

}  // namespace kilnsight::fuzzy
