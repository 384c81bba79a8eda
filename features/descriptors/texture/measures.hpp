#pragma once

#include <array>
#include <string>
#include <vector>

#include "descriptors/texture/kernels.hpp"
#include "kilnsight/features/descriptor.hpp"

namespace kilnsight::features {

/// Scales of 1, 2, 4 and 8 pixels.
inline constexpr int kScales = 4;

/// Measures taken from whole planes of cells; they follow the pooled ones of every scale.
enum Planar : std::uint8_t {
  kShade = kScales * kernels::kPooledCount,
  kBlotch16,
  kBlotch32,
  kBlotch64,
  kStepX,
  kStepY,
  kDarkInColumn,
  kBrightInColumn,
  kDarkInRow,
  kBrightInRow,
  kFineDarkLine,
  kDarkLine,
  kBrightLine,
  kGrainRunY,
  kGrainGapY,
  kGrainPurityY,
  kGrainStepY,
  kGrainBreakY,
  kSeamY,
  kGrainRunX,
  kGrainGapX,
  kGrainPurityX,
  kGrainStepX,
  kGrainBreakX,
  kSeamX,
  kRedness,
  kBlueness,
  kTint,
  kMeasureCount,
};

constexpr int pooled_measure(int scale, int pooled) { return scale * kernels::kPooledCount + pooled; }

/// The measures that some stages ask for, and where a cell keeps each.
struct MeasureSet {
  static constexpr int kUnused = -1;

  std::array<int, kMeasureCount> slots{};
  std::vector<Feature> names;
  /// How many of the first slots are also averaged over wide windows.
  int wide = 0;
  /// Slots in a cell, padded to a multiple of 16, as models store their signatures.
  int depth = 0;

  bool has(int measure) const { return slots.at(measure) != kUnused; }
  int size() const { return static_cast<int>(names.size()); }
};

MeasureSet select_measures(const std::vector<std::string>& stages, bool colour);

}  // namespace kilnsight::features
