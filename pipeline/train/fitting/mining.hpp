#pragma once

#include "detect/cell_scores.hpp"
#include "train/synthesis/scene.hpp"

namespace kilnsight {

/// Candidate cells from one defect, or from one scene's good surface. Training learns from the `keep` of them that
/// look most defective at the time: the defect itself, or the good cells that are hardest to tell from one.
struct Bag {
  SceneKey scene;
  int fold = 0;
  int label = kGood;
  int keep = 0;
  /// Whether the cells are a fair sample of good surface, all of which are learned from.
  bool ordinary = false;
  std::vector<cv::Point> cells;
  /// One row for each cell.
  fuzzy::FloatMatrix features;
};

/// The score of the bag's most defective cell.
float strongest_score(Predictor& predictor, const Preprocessing& preprocessing, const Bag& bag);

/// Ordinary good cells, masked defects and synthetic defects.
std::vector<Bag> sample_cells(const TrainingContext& context);

/// About `count` ordinary good cells alone.
std::vector<Bag> sample_good_cells(const TrainingContext& context, int count);

/// Hard-negative mining: the cells that look most defective to a quickly trained detector, on good surface, in boxes,
/// and in images with a class but no mask. `round` counts from 0.
std::vector<Bag> mine_cells(const TrainingContext& context, const Detector& miner, int round);

}  // namespace kilnsight
