#include "train/summary.hpp"

#include <numeric>

#include <fmt/format.h>

#include "base/first_few.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "decide/calibration.hpp"
#include "evaluate/figures.hpp"
#include "train/expectation.hpp"
#include "train/suspects.hpp"

namespace kilnsight {
namespace {

std::string limit_in_words(const DetectionLimit& limit, std::optional<double> pixel_size_mm) {
  const auto length = [&](double pixels) {
    return wording::measure(pixels) + " px" +
           (pixel_size_mm ? fmt::format(" ({} mm)", wording::measure(pixels * *pixel_size_mm)) : "");
  };
  const bool is_line = limit.width > 0;
  const std::string mark =
      fmt::format("{}{} of {} contrast", limit.kind, is_line ? " " + length(limit.width) + " wide and" : "",
                  wording::percent(limit.contrast));
  if (!limit.size) return fmt::format("  no {}, at any size tried\n", mark);
  return fmt::format("  a {}, from {} {}\n", mark, length(*limit.size), is_line ? "long" : "across");
}

std::string synthetic_defects_in_words(const Training& training) {
  const Rate& accepted = training.summary.synthetic_escapes;
  std::string words;
  if (accepted.records > 0) {
    words += '\n' + wording::wrapped(fmt::format(
                        "Of {} on good images{}, {} passed. Real defects look different, so this does not tell how "
                        "many of them escape.",
                        wording::counted(accepted.records, "synthetic defect"),
                        training.model.content().faintest_probes ? ", each about as faint as a person can see" : "",
                        wording::percent(accepted.share())));
  }
  if (!training.summary.limits.empty()) words += "The smallest dark marks that are found nine times in ten:\n";
  for (const DetectionLimit& limit : training.summary.limits) {
    words += limit_in_words(limit, training.model.recipe().capture.pixel_size_mm);
  }
  return words;
}

void count_named_shades(const HeldOutRun& run, std::span<const TrainingFrame> frames, double sure_above,
                        TrainingSummary& summary) {
  for (std::size_t k = 0; k < frames.size(); ++k) {
    const Shade shade = run.frames[k].evidence.shade.value_or(Shade());
    if (frames[k].shade.empty() || shade.memberships.size() < 2) continue;
    const auto count = [&](Rate& rate) {
      ++rate.records;
      rate.events += shade.name() == frames[k].shade ? 1 : 0;
    };
    count(summary.shades_named);
    if (std::ranges::max(shade.memberships, {}, &Membership::degree).degree > sure_above)
      count(summary.sure_shades_named);
  }
}

std::string faces_in_words(const std::vector<std::size_t>& tiles) {
  if (tiles.empty()) return {};
  const auto [fewest, most] = std::ranges::minmax(tiles);
  std::string words =
      fmt::format("The print has {}, learned from {} tiles each.", wording::counted(tiles.size(), "face"),
                  fewest == most ? fmt::to_string(most) : fmt::format("{} to {}", fewest, most));
  // Good and Turing's estimate of what has not been seen.
  if (const auto lone = static_cast<double>(std::ranges::count(tiles, 1)); lone > 0) {
    words += fmt::format(
        " Some came only once, so expect about {} of new tiles to show an unknown face and go to review, beyond the "
        "figures below.",
        wording::percent(lone / std::accumulate(tiles.begin(), tiles.end(), 0.0)));
  }
  return wording::wrapped(words + " If the pattern does not really repeat, set prints.find to false.");
}

std::string standard_in_words(const Training& training) {
  const Model& model = training.model;
  const References& known = model.content().checks.references;
  const CaptureOptions& capture = model.recipe().capture;
  std::string words = faces_in_words(training.summary.tiles_of_faces);
  if (!known.part_size.empty()) {
    const cv::Size2d size = known.part_size * gauging_scale(capture);
    words += fmt::format("The usual part measures {:.2f} by {:.2f} {}.\n", size.width, size.height,
                         capture.pixel_size_mm ? "mm" : "px");
  }
  if (const Rate& all = training.summary.shades_named; all.records > 0) {
    const Rate& sure = training.summary.sure_shades_named;
    const std::string of_sure =
        sure.records == 0 ? "but none was" : fmt::format("and {} of the {} that were", sure.events, sure.records);
    words += wording::wrapped(
        printable(fmt::format("The shades are {}. {} of {} held-out images got their own, {} sure enough to pass.",
                              fmt::join(model.shades(), ", "), all.events, all.records, of_sure)));
  }
  return words.empty() ? words : words + '\n';
}

std::string suspects_in_words(const std::vector<Suspect>& suspects) {
  if (suspects.empty()) return {};
  std::string words = "Look again at these training images:\n";
  constexpr std::size_t kMostListed = 25;
  for (const Suspect& suspect : first_few(suspects, kMostListed)) {
    words += fmt::format("  {}: {}\n", printable(suspect.file), printable(suspect.why));
  }
  if (suspects.size() > kMostListed) words += fmt::format("  and {} more\n", suspects.size() - kMostListed);
  return words + '\n';
}

}  // namespace

TrainingSummary summarise(const Model& model, const HeldOutRun& run, std::span<const TrainingFrame> frames) {
  // Each held-out image is judged alone, so a part's other views must not be missed.
  const Inspector inspector(model, {.assignments = {"parts.views=1"}});
  Expectation expected = expectation_of(inspector);
  TrainingSummary summary{.held_out = std::move(expected.real),
                          .synthetic_escapes = expected.synthetic_escapes,
                          .limits = detection_limits(run.probes, inspector),
                          .suspects = find_suspects(run.frames, inspector),
                          .unmarked_surfaces = run.unmarked.size()};
  for (const HeldOut& image : run.frames) {
    summary.images_from_review += image.fair ? 0 : 1;
    for (const Measurement& measurement : image.evidence.measurements) {
      if (image.label == kGood && measurement.failed) ++summary.failed_checks[measurement.check];
    }
  }
  constexpr double kFewPassed = 0.7;
  const Rate& good = summary.held_out.good_accepted;
  summary.backbone_may_help = !model.content().backbone && model.recipe().classifier.level == Level::cell &&
                              static_cast<double>(good.events + summary.held_out.stopped_by_checks) <
                                  kFewPassed * static_cast<double>(good.records);
  count_named_shades(run, frames, model.recipe().routing.automatic_above, summary);
  return summary;
}

std::string summary_in_words(const Training& training) {
  const TrainingSummary& summary = training.summary;
  const Evaluation& real = summary.held_out;
  std::string words = wording::wrapped(real.recommendation) + '\n';
  if (summary.backbone_may_help) {
    words += wording::wrapped(fmt::format(
                 "On a surface like this, a pretrained network often tells marks from defects better. To try it, train "
                 "again with --set stages.backbone={}, which downloads 88 MB once and inspects more slowly.",
                 kUsualBackbone)) +
             '\n';
  }
  words += standard_in_words(training) + suspects_in_words(summary.suspects);
  if (summary.images_from_review > 0) {
    words += wording::wrapped(fmt::format(
                 "Reviews gave {}, which taught the model. They lack the defects that the last model passed, so the "
                 "figures below leave them out. Audited parts count.",
                 wording::counted(summary.images_from_review, "image"))) +
             '\n';
  }
  if (const std::size_t unmarked = summary.unmarked_surfaces; unmarked > 0) {
    words += wording::wrapped(fmt::format(
                 "There are under {} good images, so the unmarked surface of {} counts as good below. Any defect there "
                 "that has no label stops it, so more good parts may pass than this says. Add photographs of good "
                 "parts, in a folder good/, to measure that.",
                 kEnoughGoodImages, wording::counted(unmarked, "defective image"))) +
             '\n';
  }
  words += "What to expect, from single images judged by classifiers that never saw their part:\n";
  words += figures_in_words(headline_figures(real)) + '\n' + table_in_words("true class", real.routes) + '\n';
  if (real.tolerated_escapes > 0) {
    words += wording::wrapped(fmt::format(
        "Your rules pass {} of the escapes on purpose, as tolerated or as a lower grade.", real.tolerated_escapes));
  }
  // The parts of one check, such as "size/nominal", share its key in the recipe.
  std::map<std::string, int> by_key;
  for (const auto& [check, count] : summary.failed_checks) {
    int& most = by_key[check.substr(0, check.find('/'))];
    most = std::max(most, count);
  }
  std::vector<std::string> checks;
  checks.reserve(by_key.size());
  for (const auto& [key, count] : by_key) checks.push_back(fmt::format("{} by checks.{}", count, key));
  if (!checks.empty())
    words += wording::wrapped(fmt::format("Good images that were stopped: {}.", fmt::join(checks, ", ")));
  words += "The thresholds were set on these same images: confirm them on new parts with `kilnsight evaluate`.\n";
  words += synthetic_defects_in_words(training);

  if (real.provisional) {
    words +=
        '\n' + wording::wrapped(fmt::format(
                   "This model is provisional: measuring escapes takes {} defective parts, and it had {}. Until then, "
                   "synthetic defects help to set its threshold. Audit some accepted parts, and train again with "
                   "what audits and reviews find.",
                   kEnoughDefectiveParts, real.escapes.parts == 0 ? "none" : std::to_string(real.escapes.parts)));
  }
  return words;
}

}  // namespace kilnsight
