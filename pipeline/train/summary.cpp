#include "train/summary.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "evaluate/figures.hpp"
#include "train/suspects.hpp"

namespace kilnsight {
namespace {

/// Real and synthetic defects are evaluated apart, so that no rate mixes them.
Evaluation evaluate_held_out(const Inspector& inspector, bool synthetic) {
  const ModelData& model = inspector.model().content();
  std::vector<Outcome> outcomes;
  for (const HeldOut& image : model.held_out) {
    if (synthetic != (image.label == model.unknown())) continue;
    outcomes.push_back({.record = inspector.decide(image.evidence.file, std::span(&image.evidence, 1)),
                        .truth = model.classes.at(image.label),
                        .part = image.part});
  }
  return evaluate(outcomes);
}

std::string limit_in_words(const DetectionLimit& limit, std::optional<double> pixel_size_mm) {
  const std::string contrast = wording::percent(limit.contrast);
  if (!limit.size) return fmt::format("  no {} of {} contrast, at any size tried\n", limit.kind, contrast);
  std::string size = wording::measure(*limit.size) + " px";
  if (pixel_size_mm) size += fmt::format(" ({} mm)", wording::measure(*limit.size * *pixel_size_mm));
  return fmt::format("  a {} {} {}, of {} contrast\n", limit.kind, size, limit.kind == "line" ? "long" : "across",
                     contrast);
}

std::string synthetic_defects_in_words(const Training& training) {
  const Rate& accepted = training.summary.synthetic_escapes;
  std::string words;
  if (accepted.records > 0) {
    words += '\n' + wording::wrapped(fmt::format(
                        "Of {} drawn on good images, some very faint, {} were stopped. Real defects look different, "
                        "so this does not tell how many of them escape.",
                        wording::counted(accepted.records, "defect"), wording::percent(1 - accepted.share())));
  }
  if (!training.summary.limits.empty()) words += "The smallest drawn defects that are stopped nine times in ten:\n";
  for (const DetectionLimit& limit : training.summary.limits) {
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

TrainingSummary summarise(const Model& model, const HeldOutRun& run) {
  // Each held-out image is judged alone, so a part's other views must not be missed.
  const Inspector inspector(model, {.assignments = {"parts.views=1"}});
  TrainingSummary summary{.held_out = evaluate_held_out(inspector, false),
                          .synthetic_escapes = evaluate_held_out(inspector, true).escapes,
                          .limits = detection_limits(run.probes, inspector),
                          .suspects = find_suspects(run.frames, inspector),
                          .unmarked_surfaces = run.unmarked.size()};
  for (const HeldOut& image : run.frames) {
    for (const Measurement& measurement : image.evidence.measurements) {
      if (image.label == kGood && measurement.failed) ++summary.failed_checks[measurement.check];
    }
  }
  return summary;
}

std::string summary_in_words(const Training& training) {
  const TrainingSummary& summary = training.summary;
  const Evaluation& real = summary.held_out;
  // The list may be long, so it comes first and leaves the figures on the screen.
  std::string words = suspects_in_words(summary.suspects);
  if (const std::size_t unmarked = summary.unmarked_surfaces; unmarked > 0) {
    words += wording::wrapped(fmt::format(
                 "There are under {} good images, so the unmarked surface of {} counts as good below. Any defect there "
                 "that has no label stops it, so more good parts may pass than this says. Add photographs of good "
                 "parts, in a folder good/, to measure that.",
                 kLeastGoodImages, wording::counted(unmarked, "defective image"))) +
             '\n';
  }
  words += "What to expect, from single images judged by classifiers that never saw their part:\n";
  words += figures_in_words(headline_figures(real)) + '\n' + table_in_words("true class", real.routes) + '\n';
  std::vector<std::string> checks;
  for (const auto& [check, count] : summary.failed_checks) checks.push_back(fmt::format("{} {}", check, count));
  if (!checks.empty())
    words += wording::wrapped(fmt::format("Good images that a check stopped: {}.", fmt::join(checks, ", ")));
  words += "The thresholds were set on these same images: confirm them on new parts with `kilnsight evaluate`.\n";
  words += synthetic_defects_in_words(training);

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
