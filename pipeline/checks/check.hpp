#pragma once

#include <functional>
#include <span>

#include "checks/frame_sizes.hpp"
#include "checks/outline_references.hpp"
#include "checks/shade_references.hpp"
#include "checks/surface_references.hpp"
#include "checks/tolerance.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

/// What some checks compare a frame with.
struct References {
  /// Whether any frame was in colour.
  bool colour = false;
  FrameSizes frame_sizes;
  /// The median size of the parts that were seen whole, in square pixels; zero if they were not.
  double part_area = 0;
  OutlineReferences outlines;
  SurfaceReferences surfaces;
  /// The median length and width of the parts that were gauged; empty if they were not.
  cv::Size2d part_size;
  ShadeReferences shades;
};

/// A named measurement of the whole part.
struct Check {
  /// What a failed check means.
  enum class Stage {
    /// The frame cannot be judged. These checks run before the texture is measured.
    capture,
    /// The part is not of the usual size or shade. These learn from good parts alone.
    gauging,
    /// The model does not know this surface, so even a confident defect goes to review.
    surface,
    /// The part differs from the good ones in a way that no cell shows. These learn from good parts alone.
    part,
  };
  /// A flag is 1 where something is wrong, and 0 where not.
  enum class Unit { flag, share, pixels, number };

  /// Which marks, where a rule tolerates them, can account for too high a value.
  enum class Marks {
    none,
    any,
    /// The value is a share of the surface, which they must cover.
    by_area,
  };

  /// Its key under `checks` in a recipe; checks that share a key add "/" and their own name.
  std::string name;
  Stage stage = Stage::capture;
  Reason reason = Reason::unfamiliar;
  Unit unit = Unit::flag;
  /// For a person, with {} for the value.
  std::string words;
  Margin margin;
  /// Nothing where the check does not apply.
  std::function<std::optional<double>(const Observation&, const References&)> measure;
  /// If set, this gives what stands for {} in place of the value.
  std::function<std::string(const Observation&, const References&)> particulars;
  Marks marks = Marks::none;
  /// If not, its tolerance takes in the usual value of each face and shade, however few parts that has.
  bool alike_on_all_faces = false;
  /// Where neither training nor the recipe sets a limit.
  Tolerance untrained;

  std::string key() const { return name.substr(0, name.find('/')); }
};

std::vector<Check> gauging_checks();
std::vector<Check> print_checks();

/// In the order in which they apply.
const std::vector<Check>& all_checks();

/// "rows 8 to 15 are", or "column 8 is".
std::string lines_in_words(const features::LineRun& run, cv::Point origin);

}  // namespace kilnsight
