#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "model/model_file.hpp"

namespace kilnsight {
namespace {

void require_sound(bool sound, std::string_view part) {
  if (!sound) throw std::invalid_argument(fmt::format("its {} do not fit the rest", part));
}

bool all_below(const std::vector<int>& indices, std::ptrdiff_t count) {
  return std::ranges::all_of(indices, [&](int index) { return index >= 0 && index < count; });
}

void check_member(const Member& member, Eigen::Index width, std::ptrdiff_t classes) {
  const fuzzy::Embedding& embedding = member.embedding;
  if (!embedding.empty()) {
    const Eigen::Index units = embedding.weights.cols();
    require_sound(embedding.weights.rows() == width && embedding.bias.size() == units &&
                      embedding.projection.rows() == units && units % fuzzy::Embedding::kWidthStep == 0 &&
                      embedding.projection.cols() % fuzzy::Embedding::kWidthStep == 0,
                  "weights");
    width = embedding.projection.cols();
  }
  const fuzzy::Prototypes& prototypes = member.prototypes;
  require_sound(prototypes.classes == classes && prototypes.centres.cols() == width &&
                    prototypes.centres.rows() == std::ssize(prototypes.labels) &&
                    all_below(prototypes.labels, classes) && std::ranges::is_sorted(prototypes.labels) &&
                    std::ranges::count(prototypes.labels, 0) > 0 && prototypes.fuzzifier > 1 &&
                    std::isfinite(prototypes.fuzzifier) && member.noise_distance > 0 &&
                    std::isfinite(member.noise_distance),
                "prototypes");
  if (const auto& neighbours = member.neighbours) {
    require_sound(neighbours->samples.cols() == width && neighbours->grades.cols() == classes &&
                      neighbours->grades.rows() == neighbours->samples.rows() && neighbours->k > 0 &&
                      neighbours->fuzzifier > 1,
                  "neighbours");
  }
}

// Adds the labels of its prototypes.
void check_detector(const Detector& detector, std::ptrdiff_t classes, std::vector<int>& labels) {
  const int features = detector.descriptor->size();
  const auto& [preprocessing, first_stage, members, thresholds, good_surface] = detector.classifier;
  require_sound(preprocessing.offset.size() == features && preprocessing.gain.size() == features &&
                    good_surface.offset.size() == features && good_surface.scale.size() == features,
                "feature statistics");
  if (const auto& levels = preprocessing.fuzzified) {
    require_sound(
        levels->low.size() == features && levels->medium.size() == features && levels->high.size() == features,
        "fuzzy sets");
  }
  if (first_stage) {
    require_sound(
        detector.descriptor->cheap_features > 0 && !preprocessing.fuzzified && !first_stage->member.embedding.empty(),
        "first stage's features");
    check_member(first_stage->member, detector.descriptor->cheap_features, classes);
  }
  require_sound(std::isfinite(detector.offset) && std::isnormal(detector.softness) && detector.softness > 0 &&
                    detector.dissent_weight >= 0 && detector.gain > 0 && detector.blend >= 0,
                "levels");
  if (const auto& prior = detector.prior) {
    require_sound(prior->weights.size() == 2 * detector.descriptor->cheap_features && std::isfinite(prior->offset) &&
                      prior->limit >= 0,
                  "prior odds");
  }
  require_sound(!members.empty() && thresholds.clear <= thresholds.suspicious, "members");
  for (const Member& member : members) {
    check_member(member, preprocessing.width(), classes);
    labels.insert(labels.end(), member.prototypes.labels.begin(), member.prototypes.labels.end());
  }
}

void check_specimens(const ModelData& model) {
  const Specimens& specimens = model.specimens;
  const auto one_each = [&](const std::vector<int>& indices, std::ptrdiff_t count) {
    return std::ssize(indices) == specimens.features.rows && all_below(indices, count);
  };
  require_sound(specimens.features.type() == CV_32F &&
                    specimens.features.cols == model.detectors.front().descriptor->size() &&
                    one_each(specimens.labels, std::ssize(model.classes)) &&
                    one_each(specimens.verdicts, std::ssize(model.classes)) &&
                    one_each(specimens.prototypes, std::ssize(model.prototypes)),
                "specimens");
}

void check_held_out(const ModelData& model) {
  int good = 0;
  int others = 0;
  for (const auto& [evidence, part, label, fair] : model.held_out) {
    require_sound(label >= 0 && label < std::ssize(model.classes), "held-out labels");
    if (!evidence.judged()) continue;
    ++(label == 0 ? good : others);
    const auto sound = [&](double score, const std::vector<double>& shares) {
      return std::isfinite(score) && shares.size() == model.classes.size();
    };
    require_sound(
        sound(evidence.rest_score, evidence.rest_shares) &&
            std::ranges::all_of(evidence.findings, [&](const Finding& each) { return sound(each.score, each.shares); }),
        "held-out scores");
  }
  require_sound(good > 0 && others > 0, "held-out scores");
}

void check_shades(const ShadeReferences& shades) {
  const auto count = std::ssize(shades.names);
  const std::optional<fuzzy::Discriminant>& classifier = shades.classifier;
  require_sound((count == 0 || shades.standards.rows() == count) &&
                    (shades.standards.rows() == 0 || shades.standards.cols() == 3) &&
                    classifier.has_value() == (count > 1),
                "shades");
  require_sound(
      !classifier || (classifier->centres.rows() == count &&
                      classifier->centres.cols() == classifier->projection.cols() && classifier->distance_floor > 0),
      "shades");
}

}  // namespace

void check_model(const ModelData& model) {
  constexpr Eigen::Index kMostOutlineValues = 20'000;
  require_sound(model.classes.size() >= 2, "classes");
  std::vector<int> labels;
  for (const Detector& detector : model.detectors) check_detector(detector, std::ssize(model.classes), labels);
  const auto has_patch = [](const Prototype& each) { return !each.patch.empty() && each.patch.depth() == CV_8U; };
  require_sound(std::ranges::equal(labels, model.prototypes, {}, {}, &Prototype::label) &&
                    std::ranges::all_of(model.prototypes, has_patch),
                "prototypes");
  check_specimens(model);
  check_held_out(model);
  check_shades(model.checks.references.shades);

  const auto& [whitening, points] = model.checks.references.surfaces;
  const int signature = model.detectors.front().descriptor->signature_size;
  require_sound(whitening.rows() == signature && whitening.cols() == signature && points.cols() == signature &&
                    points.rows() > 0 && model.checks.novelty_limit() > 0 &&
                    model.checks.references.outlines.supports.size() <= kMostOutlineValues,
                "references");
}

}  // namespace kilnsight
