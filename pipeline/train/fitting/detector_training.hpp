#pragma once

#include <set>

#include "train/fitting/mining.hpp"

namespace kilnsight {

/// With fewer good cells than this, an embedding would learn them by heart.
inline constexpr int kLeastCellsToEmbed = 2000;

struct TrainedDetector {
  Detector detector;
  /// The cells that it learned from.
  std::vector<Bag> bags;
  /// Frames labelled good that it left out as defective. Only the finest level looks for them.
  std::set<int> misfiled;
};

/// From the ordinary bags, each by the member that never saw it.
CellThresholds fit_thresholds(const TrainingContext& context, const Classifier& classifier, std::span<const Bag> bags);

/// Samples, mines and fits one descriptor's ensemble, as this `share` of all the work. Unset if the frames hold too
/// little good or defective surface for it.
std::optional<TrainedDetector> train_detector(const TrainingContext& context, double share);

}  // namespace kilnsight
