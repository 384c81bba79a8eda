#include "evaluate/recommendation.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "decide/calibration.hpp"

namespace kilnsight {
namespace {

struct Readiness {
  std::size_t least_good_parts = 30;
  /// Below this share, a person still handles most parts.
  double least_accepted = 0.5;
  /// Of the bound on escapes, in times the rate that the recipe asks for.
  double loosest_bound = 5;
};
constexpr Readiness kReady;

std::string tested_classes(const Evaluation& evaluation) {
  std::vector<std::string> names;
  for (const std::string& name : evaluation.routes.rows) {
    if (name != "good") names.push_back(printable(name));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

bool chosen_by_review(const std::filesystem::path& image) {
  static const RE2 exported(R"(-r\d+-\d+$)", RE2::Latin1);
  return RE2::PartialMatch(image.stem().string(), exported) ||
         image.parent_path().parent_path().filename() == "reviewed";
}

std::string recommend(const Evaluation& evaluation, double max_escape_rate) {
  using wording::percent;
  const Rate& good = evaluation.good_accepted;
  const Rate& escapes = evaluation.escapes;
  if (evaluation.images_in_training > 0 || evaluation.images_from_review > 0)
    return "Collect parts that were neither trained on nor picked by a model: only those show how many defects escape.";
  if (good.parts < kReady.least_good_parts) {
    return fmt::format("Collect at least {} more good parts: {} cannot show how the product varies.",
                       kReady.least_good_parts - good.parts, good.parts);
  }
  if (2 * evaluation.stopped_by_checks > good.records) {
    return fmt::format("Look at the recipe and the photographs: checks stop {} of the {} good ones, as where {}.",
                       evaluation.stopped_by_checks, good.records, printable(evaluation.stopped_example));
  }
  const bool measured = escapes.parts >= kEnoughDefectiveParts;
  if (escapes.share() > max_escape_rate && measured) {
    return fmt::format("Run it in shadow mode, and train again with the defects that escaped: {} did, and {} is asked.",
                       percent(escapes.share()), percent(max_escape_rate));
  }
  if (good.share() < kReady.least_accepted) {
    const std::string cause =
        measured ? "this surface's own marks hide faint ones"
                 : fmt::format("with under {} of them, the threshold is set for the faintest that a person would see",
                               kEnoughDefectiveParts);
    return fmt::format("Collect {}labelled defects, best with masks or boxes: {}, so only {} of good parts pass.",
                       escapes.parts > 0 ? "more " : "", cause, percent(good.share()));
  }
  if (!measured) {
    return fmt::format("Run it in shadow mode until you have at least {} defective parts, to measure how many escape.",
                       kEnoughDefectiveParts);
  }
  if (escapes.upper_bound() > kReady.loosest_bound * max_escape_rate) {
    return fmt::format("Run it in shadow mode, and collect more defective parts: {} leave room for {} to escape.",
                       escapes.parts, percent(escapes.upper_bound()));
  }
  return fmt::format(
      "Ready for the line, for the defects that were tested ({}): at most {} of such parts escape, and {} of good "
      "parts pass.",
      tested_classes(evaluation), percent(escapes.upper_bound()), percent(good.share()));
}

}  // namespace kilnsight
