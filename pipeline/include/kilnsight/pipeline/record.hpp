#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// A degree from 0 to 1, not a probability.
struct Membership {
  std::string class_name;
  double degree = 0;
};

/// A finding as a record reports it.
struct Region {
  std::string file;
  int page = 0;
  std::string class_name;
  /// In "defective", whatever the class.
  double membership = 0;
  /// `area`, `length` and `breadth` are in the record's `unit`; `box` and `peak` stay in pixels.
  Finding finding;
  /// Whether a plant's rule took it out of the evidence.
  bool tolerated = false;
};

enum class Conclusion { tolerate, review, reject };

struct FiredRule {
  std::string text;
  Conclusion conclusion = Conclusion::review;
  double strength = 0;
  /// Index into Record::regions.
  int region = 0;
  /// Each condition with the value it saw and its degree.
  std::vector<std::string> reasons;
};

/// The verdict on one part.
struct Record {
  std::string part;
  std::vector<std::string> files;
  Route route = Route::resample;
  Reason reason = Reason::unreadable;
  /// The cause in words, for a failed or unfamiliar view.
  std::string detail;
  /// These four are unset or empty where no image could be judged.
  std::optional<double> score;
  std::optional<std::string> class_name;
  std::vector<Membership> memberships;
  std::optional<double> typicality;
  /// Strongest first.
  std::vector<Region> regions;
  /// "px" or "mm".
  std::string unit = "px";
  std::vector<FiredRule> rules;
  std::string model;
  bool provisional = false;
};

}  // namespace kilnsight
