#pragma once

#include <map>

#include "checks/changes.hpp"
#include "checks/check.hpp"

namespace kilnsight {

/// A training frame, as the checks learn from it.
struct CheckSample {
  const Observation* seen = nullptr;
  int fold = 0;
  /// Whether its part is sound as a whole, as far as is known.
  bool sound = true;
  /// Of a good part, if it has one.
  std::string shade;
  /// Of a printed tile, against the face that holds its own grain. A new tile's signature lies between its two.
  std::vector<float> closer_signature;
};

/// What a model knows of frames and parts as a whole.
struct CheckSet {
  References references;
  /// By the check's name. One without a tolerance is measured, and always passes.
  std::map<std::string, Tolerance> tolerances;
  Baseline baseline;

  /// `held_out` gets each sample's measurements and faults, by references and tolerances that never saw its fold.
  static CheckSet fit(std::span<const CheckSample> samples, const CheckOptions& options, std::span<Evidence> held_out);

  /// The novelty at which a surface's typicality is one half.
  double novelty_limit() const { return tolerances.at("novelty").most.value(); }

  /// The one in force for the check with this name.
  Tolerance tolerance(const std::string& name, const CheckOptions& options) const;

  /// Adds the measurements of the checks of the capture, or of the others, and the first fault or the worst mismatch.
  /// The others also add its face, size and shade.
  void check_capture(const Observation& seen, const CheckOptions& options, Evidence& evidence) const;
  void check_part(const Observation& seen, const CheckOptions& options, Evidence& evidence) const;
};

}  // namespace kilnsight
