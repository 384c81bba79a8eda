#pragma once

#include <vector>

#include "kilnsight/fuzzy/cluster.hpp"

namespace kilnsight::fuzzy {

/// A sample that belongs nowhere by this much is for a person to check.
inline constexpr double kOutlierBelow = 0.2;

/// Degrees from 0 to 1: AFC's memberships over the highest of them, and the other methods' as they are.
Matrix normalised_memberships(const Clustering& clustering, Method method);

/// How well each sample fits its best cluster: its highest normalised membership. FCM's is never under 1/c, however far
/// the sample lies, so it is capped by the sample's highest typicality (at m = 2) around the same centres.
Vector belonging(const Matrix& samples, const Clustering& clustering, const ClusterOptions& options);

/// The samples whose belonging is under `below`, the least first.
std::vector<int> outliers(const Vector& belonging, double below = kOutlierBelow);

}  // namespace kilnsight::fuzzy
