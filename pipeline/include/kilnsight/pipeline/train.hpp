#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/evaluation.hpp"

namespace kilnsight {

/// A training image that a person should look at again.
struct Suspect {
  std::string file;
  std::string why;
};

/// The smallest dark mark of one kind that alone stops a part nine times in ten, wherever on a held-out part it lies.
struct DetectionLimit {
  std::string kind;  ///< "spot" or "line".
  /// A spot's diameter or a line's length in pixels; unset if no size was stopped that often.
  std::optional<double> size;
  /// Its difference in brightness, as a share of the surface's.
  double contrast = 0;
  /// Of a line, in pixels.
  double width = 0;
};

/// What a new model can be expected to do, from images judged by classifiers that never saw their part.
struct TrainingSummary {
  /// Without the images that come from reviews.
  Evaluation held_out;
  std::size_t images_from_review = 0;
  /// Parts that were accepted with a synthetic defect as faint as a person can see.
  Rate synthetic_escapes;
  std::vector<DetectionLimit> limits;
  /// How many good images each check stopped.
  std::map<std::string, int> failed_checks;
  std::vector<Suspect> suspects;
  /// Short of good images, the unmarked surface of this many defective ones stood in for them.
  std::size_t unmarked_surfaces = 0;
  /// The good images of each face of a print.
  std::vector<std::size_t> tiles_of_faces;
  /// Good images whose own shade had the highest membership: among all that have one, and among those that were sure.
  Rate shades_named;
  Rate sure_shades_named;
  /// Whether so many good parts are stopped for their texture that `stages.backbone` is worth trying.
  bool backbone_may_help = false;
};

struct Training {
  Model model;
  TrainingSummary summary;
};

enum class TrainingStage { reading, sampling, mining, fitting, calibrating, downloading };

struct TrainingProgress {
  TrainingStage stage = TrainingStage::reading;
  /// Of all the work, from 0 to 1. Any download comes first, and has a share of its own.
  double share = 0;
};

/// Called often, from one thread at a time. If it returns false, training stops and throws Cancelled.
using TrainingCallback = std::function<bool(const TrainingProgress&)>;

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("training was cancelled") {}
};

/// Trains and calibrates. The same data and recipe give the same model at any thread count. Throws InputError.
Training train(const Dataset& dataset, const Recipe& recipe, const Notify& warn = {},
               const TrainingCallback& callback = {});

/// A fold from 0 to `folds` − 1 for each example. Images of one part share a fold, whether their names or their pixels
/// say that they are one.
std::vector<int> assign_folds(const Dataset& dataset, const Recipe& recipe, int folds);

/// The summary as lines for a terminal.
std::string summary_in_words(const Training& training);

}  // namespace kilnsight
