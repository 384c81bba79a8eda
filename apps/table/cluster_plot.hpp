#pragma once

#include "kilnsight/fuzzy/validity.hpp"
#include "table/samples.hpp"

namespace kilnsight::table {

struct ClusterPlot {
  std::string title;
  const Names& features;
  /// The samples and centres where distances were measured, and in the table's units.
  const fuzzy::Matrix& samples;
  const fuzzy::Matrix& centres;
  const fuzzy::Matrix& raw_samples;
  const fuzzy::Matrix& raw_centres;
  /// From 0 to 1.
  const fuzzy::Matrix& memberships;
  const std::vector<int>& labels;
  const std::vector<int>& outliers;
  const std::vector<fuzzy::Validity>& curve;

  /// The clusters (on their two principal axes, if there are more features), beside the two validity curves.
  std::string svg() const;
};

}  // namespace kilnsight::table
