#include <fmt/core.h>

#include "evaluation/figures.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "kilnsight/pipeline/trials.hpp"
#include "output/wording.hpp"

namespace kilnsight {
namespace {

/// Real and drawn defects are evaluated apart, so that no rate mixes them.
Evaluation evaluate_held_out(const Inspector& inspector, bool drawn) {
  const std::vector<std::string>& classes = inspector.model().classes();
  std::vector<Outcome> outcomes;
  for (const HeldOut& image : inspector.model().held_out()) {
    if (drawn != (image.label + 1 == std::ssize(classes))) continue;
    outcomes.push_back({.record = inspector.decide(image.evidence.file, std::span(&image.evidence, 1)),
                        .truth = classes.at(image.label),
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

}  // namespace

std::string training_summary(const Training& training) {
  // Each held-out image is judged alone, so a part's other views must not be missed.
  const Inspector inspector(training.model, {.assignments = {"parts.views=1"}});
  const Evaluation real = evaluate_held_out(inspector, false);

  std::string words = "What to expect, from single images judged by classifiers that never saw their part:\n";
  words += figures_in_words(headline_figures(real)) + '\n' + table_in_words("true class", real.routes) + '\n';
  words += "The thresholds were set on these same images: confirm them on new parts with `kilnsight evaluate`.\n";
  words += drawn_defects_in_words(training, evaluate_held_out(inspector, true).escapes);

  if (real.provisional) {
    words += '\n' + wording::wrapped(fmt::format(
                        "This model is provisional: it has {}, and measuring escapes takes 20. Until then, drawn "
                        "defects help to set its threshold. Keep the defects that review finds, and train again.",
                        wording::counted(real.escapes.parts, "defective part")));
  }
  if (!training.suspects.empty()) words += "\nLook again at these training images:\n";
  for (const Suspect& suspect : training.suspects) {
    words += fmt::format("  {}: {}\n", printable(suspect.file), printable(suspect.why));
  }
  return words;
}

}  // namespace kilnsight
