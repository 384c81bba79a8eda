#pragma once

#include "kilnsight/fuzzy/validity.hpp"
#include "table/fitting.hpp"

namespace kilnsight::table {

struct ClusteredTable {
  explicit ClusteredTable(const ClusterCommand& command);

  std::string title() const;

  Samples table;
  FeatureSpace space;
  /// Where distances are measured.
  fuzzy::Matrix samples;
  fuzzy::ClusterOptions options;
  fuzzy::ClusterChoice choice;
  fuzzy::Clustering clustering;
  /// In the table's units.
  fuzzy::Matrix centres;
  /// Memberships from 0 to 1.
  fuzzy::Matrix normalised;
  std::vector<int> labels;
  fuzzy::Vector belonging;
  std::vector<int> outliers;
};

/// The clusters (on their two principal axes, if there are more features), beside the two validity curves.
std::string cluster_svg(const ClusteredTable& found);

}  // namespace kilnsight::table
