#include "kilnsight/pipeline/train.hpp"

#include <fmt/core.h>

#include <set>

#include "base/isolated.hpp"
#include "config/camera_file.hpp"
#include "decide/grader.hpp"
#include "io/images/image_file.hpp"

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/exhibits.hpp"
#include "train/fitting/detector_training.hpp"
#include "train/fitting/novelty_training.hpp"
#include "train/held_out.hpp"
#include "train/inventory/face_learning.hpp"
#include "train/inventory/folds.hpp"
#include "train/inventory/inventory.hpp"
#include "train/inventory/shades.hpp"
#include "train/summary.hpp"

namespace kilnsight {
namespace {

constexpr int kFolds = 6;

void require_enough_good(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor) {
  int images = 0;
  std::set<int> parts;
  for (const TrainingFrame& frame : frames) {
    // In YOLO's layout unmarked surface is good, and there may be no image without a mark.
    if (frame.label() != kGood && (descriptor.has_one_cell() || frame.example->marks.empty())) continue;
    ++images;
    parts.insert(frame.part);
  }
  const bool large = good_cells(frames, descriptor) * kLeastGoodImages >= 1.0 * kLeastCellsToEmbed * images;
  if (const int needed = large ? kLeastGoodImages : kEnoughGoodImages; images < needed) {
    const bool marked =
        std::ranges::any_of(frames, [](const TrainingFrame& frame) { return !frame.example->marks.empty(); });
    const bool marked_count = marked && !descriptor.has_one_cell();
    throw InputError(fmt::format(
        "training needs at least {} good{} images, and the data set has {}: add {} more{}; 30 or more are better",
        needed, marked_count ? " or labelled" : "", images, needed - images,
        marked_count ? "" : " to its folder 'good'"));
  }
  if (parts.size() < 2) {
    throw InputError(
        "all the good images show one and the same part, which leaves none to calibrate on: add photographs of other "
        "good parts");
  }
}

void require_judged(std::span<const HeldOut> held_out) {
  for (const bool good : {true, false}) {
    const auto judged = [&](const HeldOut& each) { return (each.label == kGood) == good && each.evidence.judged(); };
    if (std::ranges::any_of(held_out, judged)) continue;
    const Evidence& first = held_out.front().evidence;
    throw InputError(fmt::format("too few images can be judged to calibrate on; {}: {}", first.file, first.detail));
  }
}

double usual_part_width(std::span<const TrainingFrame> frames) {
  std::vector<double> widths;
  for (const TrainingFrame& frame : frames) widths.push_back(frame.part_width());
  return fuzzy::quantile(widths, 0.5);
}

Names shade_names(std::span<const TrainingFrame> frames) {
  std::set<std::string> names;
  for (const TrainingFrame& frame : frames) names.insert(frame.shade);
  names.erase("");
  return {names.begin(), names.end()};
}

// With its print still on it, a frame would teach that veins are good, or that they are its defect.
std::vector<Suspect> leave_out_faceless(std::vector<TrainingFrame>& frames) {
  const auto is_faceless = [](const TrainingFrame& frame) { return frame.seen.printed && !frame.seen.print; };
  std::vector<Suspect> left_out;
  for (const TrainingFrame& frame : frames) {
    if (!is_faceless(frame)) continue;
    left_out.push_back({frame.example->image.name,
                        frame.thumbnail.empty() ? "it shows no face of the good parts, so it is left out"
                                                : "no other good part shows its print, so the figures leave it out"});
  }
  std::erase_if(frames, is_faceless);
  return left_out;
}

// The median over a few images, so that one with a covered patch does not set it.
Rgb usual_white(const Dataset& dataset, const CaptureOptions& options) {
  const std::size_t asked = std::min<std::size_t>(dataset.examples.size(), 9);
  std::array<std::vector<double>, 3> values;
  std::string fault;
  for (std::size_t k = 0; k < asked; ++k) {
    try {
      const std::filesystem::path& file = dataset.examples[k * dataset.examples.size() / asked].image.path;
      const cv::Vec3f colour = white_patch_colour(read_frames(file, options).front(), options);
      for (int channel = 0; channel < 3; ++channel) values.at(2 - channel).push_back(colour[channel]);
    } catch (const InputError& error) {
      fault = error.what();
    }
  }
  if (values[0].empty()) throw InputError("the white patch cannot be measured: " + fault);
  return Rgb{fuzzy::quantile(values[0], 0.5), fuzzy::quantile(values[1], 0.5), fuzzy::quantile(values[2], 0.5)};
}

// A patch on the part would cancel the part's own shade.
void require_patch_beside_part(std::span<const TrainingFrame> frames, const CaptureOptions& options) {
  if (!options.white_patch) return;
  const auto covers_patch = [&](const TrainingFrame& frame) {
    const features::Outline& outline = frame.seen.capture.outline;
    const cv::Rect patch = (*options.white_patch & frame.area) - frame.area.tl();
    if (!outline.on_background || patch.empty()) return false;
    const std::vector<cv::Range> spans = features::part_spans(outline, frame.area.size());
    return std::ranges::any_of(std::span(spans).subspan(patch.y, patch.height),
                               [&](cv::Range span) { return span.start < patch.br().x && patch.x < span.end; });
  };
  if (const auto covered = std::ranges::count_if(frames, covers_patch); 2 * covered > std::ssize(frames)) {
    throw InputError(
        fmt::format("capture.white_patch lies on the part in {} of {} images; it must show something white beside it",
                    covered, frames.size()));
  }
}

std::shared_ptr<const features::Descriptor> backbone_for(std::span<const TrainingFrame> frames, ModelData& model) {
  const StageOptions& stages = model.recipe.stages;
  if (stages.backbone.empty()) return nullptr;
  std::vector<double> areas;
  areas.reserve(frames.size());
  for (const TrainingFrame& frame : frames) areas.push_back(frame.area.area());
  model.backbone = {.reduction = cvCeil(std::sqrt(fuzzy::quantile(areas, 0.5) / stages.backbone_pixels))};
  return load_backbone(stages.backbone, *model.backbone);
}

// Its members differ only by the fold that each went without. The model keeps the first alone, which then scores new
// parts as all of them did the held-out ones.
void add_backbone(const TrainingContext& context, double share, ModelData& model) {
  TrainedDetector trained = train_novelty_detector(context, share);
  Classifier kept = trained.detector.classifier;
  kept.members.resize(1);
  std::ranges::move(picture_prototypes(context, kept, trained.bags), std::back_inserter(model.prototypes));
  model.detectors.push_back(std::move(trained.detector));
}

Training run_training(const Dataset& dataset, const Recipe& recipe, const Notify& warn, ProgressMeter& progress) {
  ModelData model{.recipe = recipe, .classes = dataset.classes};
  model.classes.emplace_back("unknown");
  progress.begin(TrainingStage::reading, 0.1, dataset.examples.size());
  auto [frames, find_part] = take_inventory(dataset, recipe, warn, progress);
  require_patch_beside_part(frames, recipe.capture);
  FaceGroups faces = group_by_face(frames, recipe, warn);
  settle_shades(frames, faces, recipe);
  // Throws now, not after training, if a rule names a class or a shade that the data set lacks.
  const Grader rules_fit(recipe, {model.classes, shade_names(frames)});
  LearnedPrints prints;
  if (!faces.empty()) learn_faces(frames, faces, recipe, progress, prints);
  model.prints = prints.whole;
  for (const TrainingFrame& frame : frames) model.digests.push_back(frame.digest);
  std::ranges::sort(model.digests);
  std::vector<Suspect> left_out = leave_out_faceless(frames);
  warn_of_joined(frames, warn);
  require_enough_good(frames, *make_descriptors(recipe, false, 1).front());
  const auto descriptors = make_descriptors(
      recipe, std::ranges::any_of(frames, [](const TrainingFrame& frame) { return frame.seen.colour; }),
      pyramid_levels_for(usual_part_width(frames)));
  const auto backbone = backbone_for(frames, model);
  // Shares of all the work.
  const double for_texture = backbone ? 0.25 : 0.75;
  const double for_backbone = backbone ? 0.25 : 0;
  model.find_part = find_part;
  const int folds = deal_folds(frames, kFolds, recipe.training.seed);
  const std::vector<CutOut> cut_outs = cut_out_defects(frames, recipe.capture, progress);
  TrainingContext context{recipe, frames, static_cast<int>(model.classes.size()), folds, cut_outs, progress};

  for (const auto& descriptor : descriptors) {
    context.descriptor = descriptor;
    if (descriptor->reduction == kPyramidStep) keep_coarse_levels(frames, recipe.capture, progress);
    std::optional<TrainedDetector> level = train_detector(context, for_texture / std::ssize(descriptors));
    if (!level) {
      constexpr const char* kCause = "the masks or boxes leave too little good surface to learn";
      if (model.detectors.empty()) throw InputError(fmt::format("{} from: add good images", kCause));
      if (warn) warn(fmt::format("{} wide faults from, so these may pass: add good images", kCause));
      break;
    }
    const Classifier& classifier = model.detectors.emplace_back(std::move(level->detector)).classifier;
    std::ranges::move(picture_prototypes(context, classifier, level->bags), std::back_inserter(model.prototypes));
    if (descriptor == descriptors.front()) model.specimens = collect_specimens(context, classifier, level->bags);
    for (int gone = 0; const int frame : level->misfiled) {
      const auto place = frames.begin() + (frame - gone++);
      left_out.push_back(
          {place->example->image.name, "labelled good, but looks defective; the model and its figures leave it out"});
      frames.erase(place);
    }
    context.frames = frames;
  }

  context.descriptor = backbone;
  if (backbone) add_backbone(context, for_backbone, model);

  for (TrainingFrame& frame : frames) frame.coarse = {};
  context.descriptor = descriptors.front();
  progress.begin(TrainingStage::calibrating, 0.9 - for_texture - for_backbone, frames.size());
  const HeldOutRun run = judge_held_out(context, model);
  if (backbone) model.detectors.back().classifier.members.resize(1);
  model.faintest_probes = !context.descriptor->has_one_cell();
  model.held_out = run.frames;
  std::ranges::copy(run.unmarked, std::back_inserter(model.held_out));
  std::ranges::copy(run.synthetic, std::back_inserter(model.held_out));
  require_judged(model.held_out);

  const Model trained = make_model(std::move(model));
  TrainingSummary summary = summarise(trained, run, frames);
  for (const std::vector<int>& tiles : faces) summary.tiles_of_faces.push_back(tiles.size());
  summary.suspects.insert(summary.suspects.begin(), left_out.begin(), left_out.end());
  return {trained, std::move(summary)};
}

}  // namespace

Training train(const Dataset& dataset, const Recipe& recipe, const Notify& warn, const TrainingCallback& callback) {
  Recipe settled = recipe;
  CaptureOptions& capture = settled.capture;
  read_camera(capture);
  check_recipe(settled);
  if (capture.white_patch && !capture.white_colour) capture.white_colour = usual_white(dataset, capture);
  if (std::string& backbone = settled.stages.backbone; !backbone.empty()) {
    backbone = provide_weights(backbone, [&](double share) {
      if (callback && !callback({TrainingStage::downloading, share})) throw Cancelled();
    });
  }
  ProgressMeter progress(callback);
  return run_isolated([&] { return run_training(dataset, settled, warn, progress); });
}

}  // namespace kilnsight
