#pragma once

#include <optional>
#include <stdexcept>

#include "kilnsight/fuzzy/fuzzify.hpp"
#include "kilnsight/fuzzy/normaliser.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "table/samples.hpp"

namespace kilnsight::table {

/// Rows times clusters, prototypes or classes.
inline constexpr Eigen::Index kMaxTableMemberships = 20'000'000;

/// Throws std::invalid_argument past kMaxTableMemberships.
void check_membership_count(Eigen::Index rows, Eigen::Index sets);

/// From a table's units to the space in which distances are measured, by the training rows alone.
struct FeatureSpace {
  FeatureSpace(const fuzzy::Matrix& training, const FitOptions& options);

  fuzzy::Matrix operator()(const fuzzy::Matrix& values) const;
  /// The features' names, or three for each if they are fuzzified.
  Names names(const Names& features) const;

  std::optional<fuzzy::FuzzifiedFeatures> levels;
  /// Leaves fuzzified features as they are, since degrees share one scale.
  fuzzy::Normaliser normaliser;
};

fuzzy::ClusterOptions cluster_options(const FitOptions& options, Eigen::Index rows, double fuzzifier);

/// `count` for each class, or as many as validity chooses.
fuzzy::Prototypes fit_prototypes(const fuzzy::Matrix& samples, const std::vector<int>& labels, std::size_t classes,
                                 std::optional<int> count, const FitOptions& options, double fuzzifier);

std::string merged_prototypes_warning(int merged);

/// Turns the fuzzy library's refusals into InputError, naming the file.
template <typename Work>
auto naming_file(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    throw InputError(file, error.what());
  }
}

}  // namespace kilnsight::table
