// The checks that compare a part with the product's standard: its size, its shade and its print.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "checks/check.hpp"

namespace kilnsight {
namespace {

using Measured = std::optional<double>;

// The signed share by which the worst side differs from its own standard.
double worst_side(const features::PartSize& size, cv::Size2d standard) {
  const bool wide = size.sides[0] + size.sides[2] > size.sides[1] + size.sides[3];
  double worst = 0;
  for (int side = 0; side < 4; ++side) {
    const double share = size.sides.at(side) / ((side % 2 == 0) == wide ? standard.width : standard.height) - 1;
    if (std::abs(share) > std::abs(worst)) worst = share;
  }
  return worst;
}

Measured worst_share(const Observation& seen, std::array<double, 4> features::PartSize::*errors) {
  if (!seen.gauging) return std::nullopt;
  const features::PartSize& size = seen.gauging->size;
  double worst = 0;
  for (int side = 0; side < 4; ++side) worst = std::max(worst, std::abs((size.*errors).at(side)) / size.sides.at(side));
  return worst;
}

Measured off_trained_size(const Observation& seen, const References& known) {
  if (!seen.gauging || seen.nominal || known.part_size.empty()) return std::nullopt;
  // Calibres set the limits of the length themselves, which leaves the proportions to check.
  const features::PartSize& size = seen.gauging->size;
  const double calibre = seen.has_calibres ? size.length() / std::max(known.part_size.width, 1.0) : 1;
  return worst_side(size, known.part_size * calibre);
}

Measured off_nominal_size(const Observation& seen, const References&) {
  return seen.gauging && seen.nominal ? Measured(worst_side(seen.gauging->size, *seen.nominal)) : std::nullopt;
}

auto of_print(double features::Registration::*value) {
  return [value](const Observation& seen, const References&) {
    return seen.print ? Measured(seen.print->registration.*value) : std::nullopt;
  };
}

}  // namespace

// Catalogues allow 0.6% on a side, 0.3% if the tile is rectified, and 0.5% on straightness and rectangularity.
std::vector<Check> gauging_checks() {
  constexpr auto gauging = Check::Stage::gauging;
  constexpr auto share = Check::Unit::share;
  return {
      {"size",
       gauging,
       Reason::size,
       share,
       "a side differs from the usual size by {}",
       {.sides = Margin::Sides::both, .least = 0.003, .of_range = 0.5},
       off_trained_size},
      {.name = "size/nominal",
       .stage = gauging,
       .reason = Reason::size,
       .unit = share,
       .words = "a side differs from the nominal size by {}",
       .margin = {.sides = Margin::Sides::neither},
       .measure = off_nominal_size,
       .untrained = {-0.006, 0.006}},
      {"straightness",
       gauging,
       Reason::size,
       share,
       "a side bows by {} of its length",
       {.least = 0.003, .of_range = 0.5},
       [](const Observation& seen, const References&) { return worst_share(seen, &features::PartSize::straightness); }},
      {"rectangularity",
       gauging,
       Reason::size,
       share,
       "a corner is out of square by {} of a side",
       {.least = 0.003, .of_range = 0.5},
       [](const Observation& seen, const References&) {
         return worst_share(seen, &features::PartSize::rectangularity);
       }},
      {"shade",
       gauging,
       Reason::shade,
       Check::Unit::number,
       "the colour differs from the standard by a delta E of {}",
       {.least = 0.75, .of_range = 0.5},
       [](const Observation& seen, const References& known) { return known.shades.shade_of(seen).delta_e; }},
  };
}

std::vector<Check> print_checks() {
  constexpr auto part = Check::Stage::part;
  std::vector<Check> checks = {
      {"unknown_face",
       Check::Stage::surface,
       Reason::unfamiliar,
       Check::Unit::flag,
       "the print is like none of the trained faces",
       {.ceiling = 0},
       [](const Observation& seen, const References&) { return seen.printed ? Measured(!seen.print) : std::nullopt; }},
      {.name = "print_offset",
       .stage = part,
       .unit = Check::Unit::pixels,
       .words = "the print lies {} from its place",
       .margin = {.least = 3, .of_range = 1},
       .measure = of_print(&features::Registration::offset),
       .alike_on_all_faces = true},
      {.name = "print_contrast",
       .stage = part,
       .unit = Check::Unit::share,
       .words = "the print has {} of its usual contrast",
       .margin = {.sides = Margin::Sides::both, .least = 0.1, .of_range = 0.5},
       .measure = of_print(&features::Registration::strength)},
  };
  // Where the ink is pale, a gap in it is fainter than any defect that the classifiers learn.
  for (std::size_t k = 0; k < features::kBlotchSigmas.size(); ++k) {
    checks.push_back(
        {.name = fmt::format("print_blotch/{}", k + 1),
         .stage = part,
         .unit = Check::Unit::share,
         .words = "a wide patch differs from the face by {}",
         .margin = {.least = 1.1, .relative = true},
         .measure = [k](const Observation& seen,
                        const References&) { return seen.print ? Measured(seen.print->blotches.at(k)) : std::nullopt; },
         .marks = Check::Marks::any});
  }
  return checks;
}

}  // namespace kilnsight
