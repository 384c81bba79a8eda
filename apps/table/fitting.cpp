#include "table/fitting.hpp"

#include <fmt/core.h>

namespace kilnsight::table {

void check_membership_count(Eigen::Index rows, Eigen::Index sets) {
  if (rows * sets <= kMaxTableMemberships) return;
  throw std::invalid_argument(
      fmt::format("{} rows in {} sets are past the limit of {} memberships", rows, sets, kMaxTableMemberships));
}

FeatureSpace::FeatureSpace(const fuzzy::Matrix& training, const FitOptions& options) {
  if (options.fuzzify) levels = fuzzy::FuzzifiedFeatures::fit(training);
  normaliser = levels ? fuzzy::Normaliser::fit(levels->apply(training.topRows(1)), fuzzy::Scaling::none)
                      : fuzzy::Normaliser::fit(training, options.scaling);
}

fuzzy::Matrix FeatureSpace::operator()(const fuzzy::Matrix& values) const {
  return levels ? levels->apply(values) : normaliser.apply(values);
}

Names FeatureSpace::names(const Names& features) const {
  if (!levels) return features;
  Names all;
  for (const std::string& feature : features) {
    for (const std::string_view level : fuzzy::kLevelNames) all.push_back(fmt::format("{}_{}", feature, level));
  }
  return all;
}

fuzzy::ClusterOptions cluster_options(const FitOptions& options, Eigen::Index rows, double fuzzifier) {
  constexpr Eigen::Index kSmallTable = 2000;
  return {.method = options.method,
          .fuzzifier = fuzzifier,
          .start = options.start,
          .restarts = options.restarts.value_or(rows <= kSmallTable ? 20 : 3),
          .max_iterations = options.max_iterations,
          .tolerance = options.tolerance,
          .seed = static_cast<std::uint64_t>(options.seed)};
}

fuzzy::Prototypes fit_prototypes(const fuzzy::Matrix& samples, const std::vector<int>& labels, std::size_t classes,
                                 std::optional<int> count, const FitOptions& options, double fuzzifier) {
  check_membership_count(samples.rows(),
                         std::min(count.value_or(1) * static_cast<Eigen::Index>(classes), samples.rows()));
  const std::vector<std::optional<int>> counts(classes, count);
  return fuzzy::Prototypes::fit(samples, labels, counts, cluster_options(options, samples.rows(), fuzzifier));
}

std::string merged_prototypes_warning(int merged) {
  return fmt::format("Warning: {} of the prototypes merged with another. Lower --fuzzifier or --prototypes.", merged);
}

}  // namespace kilnsight::table
