#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "evaluate/figures.hpp"
#include "kilnsight/pipeline/evaluation.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "train/inventory/frames.hpp"

namespace kilnsight {
namespace {

bool is_drawn(const Model& model, const HeldOut& image) { return image.label + 1 == std::ssize(model.classes()); }

/// Real and drawn defects are evaluated apart, so that no rate mixes them.
Evaluation evaluate_held_out(const Inspector& inspector, bool drawn) {
  const std::vector<std::string>& classes = inspector.model().classes();
  std::vector<Outcome> outcomes;
  for (const HeldOut& image : inspector.model().held_out()) {
    if (drawn != is_drawn(inspector.model(), image)) continue;
    outcomes.push_back({.record = inspector.decide(image.evidence.file, std::span(&image.evidence, 1)),
                        .truth = classes.at(image.label),
                        .part = image.part});
  }
  return evaluate(outcomes);
}

/// Short of good images, training holds a marked image out twice: as it is, and without its marks as a good one.
std::size_t count_unmarked_surfaces(const Model& model) {
  std::set<std::pair<int, std::string>> defective;
  for (const HeldOut& image : model.held_out()) {
    if (image.label != kGood && !is_drawn(model, image)) defective.emplace(image.part, image.evidence.file);
  }
  return std::ranges::count_if(model.held_out(), [&](const HeldOut& image) {
    return image.label == kGood && defective.contains({image.part, image.evidence.file});
  });
}

std::string limit_in_words(const DetectionLimit& limit, std::optional<double> pixel_size_mm) {
  const std::string contrast = wording::percent(limit.contrast);
  if (!limit.size) return fmt::format("  no {} of {} contrast, at any size tried\n", limit.kind, contrast);
  std::string size = wording::measure(*limit.size) + " px";
  if (pixel_size_mm) size += fmt::format(" ({} mm)", wording::measure(*limit.size * *pixel_size_mm));
  return fmt::format("  a {} {} {}, of {} contrast\n", limit.kind, size, limit.kind == "line" ? "long" : "across",
                     contrast);
}

std::string drawn_defects_in_words(const Training& training, const Rate& accepted) {
  std::string words;
  if (accepted.records > 0) {
    words += '\n' + wording::wrapped(fmt::format(
                        "Of {} drawn on good images, some very faint, {} were stopped. Real defects look different, "
                        "so this does not tell how many of them escape.",
                        wording::counted(accepted.records, "defect"), wording::percent(1 - accepted.share())));
  }
  if (!training.limits.empty()) words += "The smallest drawn defects that are stopped nine times in ten:\n";
  for (const DetectionLimit& limit : training.limits) {
    words += limit_in_words(limit, training.model.recipe().capture.pixel_size_mm);
  }
  return words;
}

std::string suspects_in_words(const std::vector<Suspect>& suspects) {
  if (suspects.empty()) return {};
  std::string words = "Look again at these training images:\n";
  for (const Suspect& suspect : suspects) {
    words += fmt::format("  {}: {}\n", printable(suspect.file), printable(suspect.why));
  }
  return words + '\n';
}

}  // namespace

std::string training_summary(const Training& training) {
  // Each held-out image is judged alone, so a part's other views must not be missed.
  const Inspector inspector(training.model, {.assignments = {"parts.views=1"}});
  const Evaluation real = evaluate_held_out(inspector, false);

  // The list may be long, so it comes first and leaves the figures on the screen.
  std::string words = suspects_in_words(training.suspects);
  if (const std::size_t unmarked = count_unmarked_surfaces(training.model); unmarked > 0) {
    words += wording::wrapped(fmt::format(
                 "There are under {} good images, so the unmarked surface of {} counts as good below. Any defect there "
                 "that has no label stops it, so more good parts may pass than this says. Add photographs of good "
                 "parts, in a folder good/, to measure that.",
                 kLeastGoodImages, wording::counted(unmarked, "defective image"))) +
             '\n';
  }
  words += "What to expect, from single images judged by classifiers that never saw their part:\n";
  words += figures_in_words(headline_figures(real)) + '\n' + table_in_words("true class", real.routes) + '\n';
  words += "The thresholds were set on these same images: confirm them on new parts with `kilnsight evaluate`.\n";
  words += drawn_defects_in_words(training, evaluate_held_out(inspector, true).escapes);

  if (real.provisional) {
    words += '\n' + wording::wrapped(fmt::format(
                        "This model is provisional: it has {}, and measuring escapes takes 20. Until then, drawn "
                        "defects help to set its threshold, and routing.max_escape_rate can loosen it only so far. "
                        "Keep the defects that review finds, and train again.",
                        wording::counted(real.escapes.parts, "defective part")));
  }
  return words;
}

}  // namespace kilnsight
