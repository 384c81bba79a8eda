#include "descriptors/texture/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core/utility.hpp>
#include <stdexcept>

namespace kilnsight::features {
namespace {

struct MeasureEntry {
  int measure;
  const char* stage;
  const char* name;
  const char* meaning;
  bool wide = false;
  /// For a pooled measure: whether it still says something of its own at one value to a cell.
  bool at_cell_scale = false;
};

const MeasureEntry kPooledEntries[] = {
    {kernels::kDarkest, "bandpass", "dark", "dark detail", false, true},
    {kernels::kBrightest, "bandpass", "bright", "bright detail"},
    {kernels::kRoughness, "bandpass", "roughness", "roughness", true},
    {kernels::kSlopeX, "gradient", "slope_x", "vertical edges", true, true},
    {kernels::kSlopeY, "gradient", "slope_y", "horizontal edges", true, true},
    {kernels::kSlant, "gradient", "slant", "slanted edges"},
    {kernels::kSteepest, "gradient", "steepest", "a sharp edge"},
    {kernels::kDarkCrease, "ridge", "dark_crease", "a dark crease", false, true},
    {kernels::kBrightCrease, "ridge", "bright_crease", "a bright crease", false, true},
    {kernels::kDarkSpot, "ridge", "dark_spot", "a dark spot"},
    {kernels::kBrightSpot, "ridge", "bright_spot", "a bright spot"},
    {kernels::kBendX, "ridge", "bend_x", "vertical grain", true},
    {kernels::kBendY, "ridge", "bend_y", "horizontal grain", true},
    {kernels::kTwist, "ridge", "twist", "diagonal grain"},
};

const MeasureEntry kPlanarEntries[] = {
    {kShade, "bandpass", "shade", "brightness", true},
    {kBlotch16, "bandpass", "blotch_16", "a 16 px blotch"},
    {kBlotch32, "bandpass", "blotch_32", "a 32 px blotch"},
    {kBlotch64, "bandpass", "blotch_64", "a 64 px blotch"},
    {kStepX, "gradient", "step_x", "a step in brightness from left to right", true},
    {kStepY, "gradient", "step_y", "a step in brightness from top to bottom", true},
    {kDarkInColumn, "streak", "dark_in_column", "darkness against its column", true},
    {kBrightInColumn, "streak", "bright_in_column", "brightness against its column", true},
    {kDarkInRow, "streak", "dark_in_row", "darkness against its row"},
    {kBrightInRow, "streak", "bright_in_row", "brightness against its row"},
    {kFineDarkLine, "lines", "fine_dark_line", "a long dark hairline"},
    {kDarkLine, "lines", "dark_line", "a long dark line"},
    {kBrightLine, "lines", "bright_line", "a long bright line"},
    {kGrainRunY, "grain", "grain_run_y", "vertical grain running on"},
    {kGrainGapY, "grain", "grain_gap_y", "a gap in vertical grain"},
    {kGrainPurityY, "grain", "grain_purity_y", "long, clean vertical grain", true},
    {kGrainStepY, "grain", "grain_step_y", "a change in vertical grain"},
    {kGrainBreakY, "grain", "grain_break_y", "a break in vertical grain"},
    {kSeamY, "grain", "seam_y", "a long horizontal edge"},
    {kGrainRunX, "grain", "grain_run_x", "horizontal grain running on"},
    {kGrainGapX, "grain", "grain_gap_x", "a gap in horizontal grain"},
    {kGrainPurityX, "grain", "grain_purity_x", "long, clean horizontal grain", true},
    {kGrainStepX, "grain", "grain_step_x", "a change in horizontal grain"},
    {kGrainBreakX, "grain", "grain_break_x", "a break in horizontal grain"},
    {kSeamX, "grain", "seam_x", "a long vertical edge"},
    {kRedness, "chroma", "redness", "redness"},
    {kBlueness, "chroma", "blueness", "blueness"},
    {kTint, "chroma", "tint", "a change of colour"},
};

void add_measures(MeasureSet& set, const std::vector<std::string>& stages, bool wide) {
  const auto wanted = [&](const MeasureEntry& entry) { return std::ranges::count(stages, entry.stage) > 0; };
  const auto add = [&](int measure, std::string name, std::string meaning) {
    set.slots.at(measure) = set.size();
    set.names.push_back({std::move(name), std::move(meaning)});
  };
  for (int scale = 0; scale < kScales; ++scale) {
    const bool cell_scale = scale == kScales - 1;
    for (const MeasureEntry& entry : kPooledEntries) {
      if (!wanted(entry) || (cell_scale && !entry.at_cell_scale) || (entry.wide && !cell_scale) != wide) continue;
      add(pooled_measure(scale, entry.measure), fmt::format("{}_{}", entry.name, 1 << scale),
          fmt::format("{} at {} px", entry.meaning, 1 << scale));
    }
  }
  for (const MeasureEntry& entry : kPlanarEntries) {
    if (wanted(entry) && entry.wide == wide) add(entry.measure, entry.name, entry.meaning);
  }
}

}  // namespace

const std::vector<std::string>& texture_stage_names() {
  static const std::vector<std::string> names = {"bandpass", "gradient", "ridge", "lines", "grain", "streak", "chroma"};
  return names;
}

MeasureSet select_measures(const std::vector<std::string>& stages, bool colour) {
  for (const std::string& stage : stages) {
    if (std::ranges::count(texture_stage_names(), stage) == 0)
      throw std::invalid_argument(fmt::format("there is no cell stage '{}'", stage));
  }
  std::vector<std::string> used = stages;
  if (!colour) std::erase(used, "chroma");

  MeasureSet set;
  set.slots.fill(MeasureSet::kUnused);
  add_measures(set, used, true);
  set.wide = set.size();
  add_measures(set, used, false);
  set.depth = static_cast<int>(cv::alignSize(std::max(set.size(), 1), kernels::kLanes));
  return set;
}

}  // namespace kilnsight::features
