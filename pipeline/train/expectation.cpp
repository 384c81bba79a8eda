#include "train/expectation.hpp"

#include <set>

#include "evaluate/recommendation.hpp"
#include "model/model_data.hpp"

namespace kilnsight {
namespace {

Evaluation evaluate_held_out(const Inspector& inspector, bool synthetic) {
  const ModelData& model = inspector.model().content();
  std::vector<Outcome> outcomes;
  for (const HeldOut& image : model.held_out) {
    if (!image.fair || synthetic != (image.label == model.unknown())) continue;
    outcomes.push_back({.record = inspector.decide(image.evidence.file, std::span(&image.evidence, 1)),
                        .truth = model.classes.at(image.label),
                        .part = image.part});
  }
  return evaluate(outcomes);
}

// Short of good images, a defective one is listed again, as good, without its marked defects.
std::size_t count_stand_ins(const ModelData& model) {
  std::set<std::pair<std::string, int>> defective;
  std::size_t count = 0;
  for (const auto& [evidence, part, label, fair] : model.held_out) {
    if (label == kGood) count += defective.count({evidence.file, part});
    if (label != kGood && label != model.unknown()) defective.emplace(evidence.file, part);
  }
  return count;
}

}  // namespace

Expectation expectation_of(const Inspector& inspector) {
  const ModelData& model = inspector.model().content();
  Evaluation real = evaluate_held_out(inspector, false);
  real.provisional = inspector.decide("", {&model.held_out.front().evidence, 1}).provisional;
  // Surface that only stands in for good parts does not show how the product varies.
  Evaluation measured = real;
  measured.good_accepted.parts -= std::min(measured.good_accepted.parts, count_stand_ins(model));
  real.recommendation = recommend(measured, inspector.recipe().routing.max_escape_rate);
  return {std::move(real), evaluate_held_out(inspector, true).escapes};
}

}  // namespace kilnsight
