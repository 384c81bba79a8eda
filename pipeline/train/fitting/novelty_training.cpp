#include "train/fitting/novelty_training.hpp"

#include "train/fitting/preprocessing.hpp"

namespace kilnsight {
namespace {

struct NoveltyOptions {
  int cells = 12'000;
  int prototypes = 512;
  /// With fewer, a prototype would be one cell, and might be an unmarked defect.
  int least_cells_to_a_prototype = 8;
  /// In hundreds of dimensions all distances are alike, and at a larger m the prototypes run together.
  double fuzzifier = 1.05;
  int iterations = 3;
};
constexpr NoveltyOptions kNovelty;

Member fit_good_prototypes(const TrainingContext& context, std::span<const Bag> bags, int held_out_fold) {
  fuzzy::Matrix cells(0, context.descriptor->size());
  for (const Bag& bag : bags) {
    if (bag.fold == held_out_fold) continue;
    cells.conservativeResize(cells.rows() + bag.features.rows(), Eigen::NoChange);
    cells.bottomRows(bag.features.rows()) = bag.features.cast<double>();
  }
  const int count =
      std::clamp(static_cast<int>(cells.rows()) / kNovelty.least_cells_to_a_prototype, 1, kNovelty.prototypes);
  const fuzzy::Clustering found =
      fuzzy::cluster(cells, {.clusters = count,
                             .fuzzifier = kNovelty.fuzzifier,
                             .max_iterations = kNovelty.iterations,
                             .first_centres = cells(Eigen::seqN(0, count, cells.rows() / count), Eigen::all)});
  // The objective is nearly the sum of the squared distances to the nearest prototypes.
  const double usual_distance = std::max(1e-6, found.objective / static_cast<double>(cells.rows()));
  return {.prototypes = {found.centres, std::vector(count, kGood), context.classes, kNovelty.fuzzifier},
          .noise_distance = static_cast<float>(3 * usual_distance)};
}

}  // namespace

TrainedDetector train_novelty_detector(const TrainingContext& context, double share) {
  context.progress.begin(TrainingStage::sampling, 0.7 * share, context.frames.size());
  std::vector<Bag> bags = sample_good_cells(context, kNovelty.cells);
  const int size = context.descriptor->size();
  Detector detector{context.descriptor,
                    {.preprocessing = {fuzzy::FloatVector::Zero(size), fuzzy::FloatVector::Ones(size)},
                     .members = std::vector<Member>(context.folds),
                     .good_surface = describe_good_surface(bags)}};
  context.progress.begin(TrainingStage::fitting, 0.3 * share, context.folds);
  for_each_step(context.folds, context.progress, [&](std::size_t fold) {
    detector.classifier.members[fold] = fit_good_prototypes(context, bags, static_cast<int>(fold));
  });
  detector.classifier.thresholds = fit_thresholds(context, detector.classifier, bags);
  return {std::move(detector), std::move(bags)};
}

}  // namespace kilnsight
