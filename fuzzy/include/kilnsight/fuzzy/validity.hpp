#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kilnsight/fuzzy/cluster.hpp"

namespace kilnsight::fuzzy {

struct Validity {
  int clusters = 0;
  /// ΣΣ u² / n; higher is better.
  double partition_coefficient = 0;
  /// J / (n · min ‖v_j − v_k‖²); lower is better. Infinite for one centre, or two in one place.
  double xie_beni = 0;
};

Validity validity(const Clustering& clustering);

struct ClusterChoice {
  int clusters = 1;
  /// One for each count tried.
  std::vector<Validity> curve;
};

/// The largest count from 2 to `most` that is an index's best, or after which Xie-Beni leaps, by FCM at m = 1.5,
/// started as `options` says. Counts above √n are not tried, since both indices flatter counts near n; 1 if no count
/// gives separate centres.
ClusterChoice choose_clusters(const Matrix& samples, const ClusterOptions& options, int most = 10);

inline constexpr double kTableFuzzifiers[] = {2, 1.5, 1.75, 2.25, 2.5};
inline constexpr double kCellFuzzifiers[] = {1.2, 1.05, 1.1, 1.5};

/// The candidate m whose held-out result on the real task is highest; the first wins a tie.
double choose_fuzzifier(std::span<const double> candidates, const std::function<double(double)>& held_out_score);

}  // namespace kilnsight::fuzzy
