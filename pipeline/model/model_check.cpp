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

void check_voter(const Voter& voter, Eigen::Index width, std::ptrdiff_t classes) {
  const fuzzy::Embedding& embedding = voter.embedding;
  if (!embedding.empty()) {
    const Eigen::Index ramps = embedding.weights.cols();
    require_sound(embedding.weights.rows() == width && embedding.bias.size() == ramps &&
                      embedding.projection.rows() == ramps && ramps % fuzzy::Embedding::kWidthStep == 0 &&
                      embedding.projection.cols() % fuzzy::Embedding::kWidthStep == 0,
                  "weights");
    width = embedding.projection.cols();
  }
  const fuzzy::Prototypes& prototypes = voter.prototypes;
  require_sound(prototypes.classes == classes && prototypes.centres.cols() == width &&
                    prototypes.centres.rows() == std::ssize(prototypes.labels) &&
                    all_below(prototypes.labels, classes) && std::ranges::is_sorted(prototypes.labels) &&
                    std::ranges::count(prototypes.labels, 0) > 0 && prototypes.fuzzifier > 1 &&
                    std::isfinite(prototypes.fuzzifier) && voter.reach > 0 && std::isfinite(voter.reach),
                "prototypes");
  if (const auto& neighbours = voter.neighbours) {
    require_sound(neighbours->samples.cols() == width && neighbours->grades.cols() == classes &&
                      neighbours->grades.rows() == neighbours->samples.rows() && neighbours->k > 0 &&
                      neighbours->fuzzifier > 1,
                  "neighbours");
  }
}

void check_classifier(const ModelData& model, const FeatureSet& set) {
  const int features = set.size();
  const auto& [preparation, screen, voters, good_surface] = model.classifier;
  require_sound(preparation.offset.size() == features && preparation.gain.size() == features &&
                    good_surface.offset.size() == features && good_surface.scale.size() == features,
                "feature statistics");
  if (const auto& levels = preparation.fuzzified) {
    require_sound(
        levels->low.size() == features && levels->medium.size() == features && levels->high.size() == features,
        "fuzzy sets");
  }
  if (screen) {
    require_sound(set.level == Level::cell && !preparation.fuzzified, "screen's features");
    check_voter(screen->voter, set.cells.own_size(), std::ssize(model.classes));
  }
  std::vector<int> labels;
  for (const Voter& voter : voters) {
    check_voter(voter, preparation.width(), std::ssize(model.classes));
    labels.insert(labels.end(), voter.prototypes.labels.begin(), voter.prototypes.labels.end());
  }
  const auto has_patch = [](const Prototype& each) { return !each.patch.empty() && each.patch.depth() == CV_8U; };
  require_sound(!voters.empty() && std::ranges::equal(labels, model.prototypes, {}, {}, &Prototype::label) &&
                    std::ranges::all_of(model.prototypes, has_patch),
                "prototypes");
}

void check_specimens(const ModelData& model, const FeatureSet& features) {
  const Specimens& specimens = model.specimens;
  const auto one_each = [&](const std::vector<int>& indices, std::ptrdiff_t count) {
    return std::ssize(indices) == specimens.features.rows && all_below(indices, count);
  };
  require_sound(specimens.feature_names == features.names &&
                    std::ssize(specimens.feature_meanings) == features.size() && specimens.features.type() == CV_32F &&
                    specimens.features.cols == features.size() &&
                    one_each(specimens.labels, std::ssize(model.classes)) &&
                    one_each(specimens.verdicts, std::ssize(model.classes)) &&
                    one_each(specimens.prototypes, std::ssize(model.prototypes)),
                "specimens");
}

void check_held_out(const ModelData& model) {
  int good = 0;
  int others = 0;
  for (const auto& [evidence, part, label] : model.held_out) {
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

}  // namespace

void check_model(const ModelData& model) {
  constexpr Eigen::Index kMostShapeValues = 20'000;
  const FeatureSet features(model.recipe, model.limits.saw_colour);
  require_sound(model.classes.size() >= 2, "classes");
  check_classifier(model, features);
  check_specimens(model, features);
  check_held_out(model);
  const std::optional<ShapeLimits>& shape = model.limits.shape;
  require_sound(!shape || (shape->references.size() > 0 && shape->references.size() <= kMostShapeValues), "outlines");
  const Familiarity& familiarity = model.familiarity;
  const int signature = features.cells.signature_size();
  require_sound(familiarity.whitening.rows() == signature && familiarity.whitening.cols() == signature &&
                    familiarity.references.cols() == signature && familiarity.references.rows() > 0 &&
                    familiarity.reach > 0,
                "references");
}

}  // namespace kilnsight
