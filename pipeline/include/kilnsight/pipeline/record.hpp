#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Where a region lies on its part.
struct Position {
  /// Of its strongest point, as shares of the part's width and height.
  double across = 0;
  double down = 0;
  /// The rest are of its innermost point. This one runs from 0 at the centre to 1 at the edge.
  double zone = 0;
  /// In the record's `unit`.
  double edge_distance = 0;
  double corner_distance = 0;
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
  /// Whether a plant's rule took it out of the evidence, or gave it a sellable grade.
  bool tolerated = false;
  Position position;
};

enum class Conclusion { tolerate, grade, review, reject };

struct FiredRule {
  std::string text;
  Conclusion conclusion = Conclusion::review;
  double strength = 0;
  /// Index into Record::regions; unset for a rule about size or shade alone.
  std::optional<int> region;
  /// Each condition with the value it saw and its degree.
  std::vector<std::string> reasons;
  /// If it names one. A grade that is not sold concludes `reject`.
  std::string grade;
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
  /// How much of the score comes from the look of the whole surface.
  double prior = 0;
  /// Strongest first.
  std::vector<Region> regions;
  /// "px" or "mm".
  std::string unit = "px";
  std::vector<FiredRule> rules;
  std::string model;
  bool provisional = false;
  /// Each of these is unset where it does not apply. Only an accepted or a rejected part has a grade.
  std::optional<FaceSeen> face;
  std::optional<std::string> grade;
  std::optional<features::PartSize> size;
  std::optional<std::string> calibre;
  std::optional<Shade> shade;
};

}  // namespace kilnsight
