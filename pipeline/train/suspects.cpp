#include "train/suspects.hpp"

#include <fmt/core.h>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {

std::vector<Suspect> find_suspects(std::span<const HeldOut> frames, const Inspector& inspector) {
  std::vector<Record> records;
  std::vector<double> good_scores;
  for (const HeldOut& frame : frames) {
    records.push_back(inspector.decide("", {&frame.evidence, 1}));
    if (frame.label == kGood && records.back().score) good_scores.push_back(*records.back().score);
  }
  // A mislabelled image moves the calibration towards itself, so the bulk of the good scores is asked too.
  const bool has_good = !good_scores.empty();
  const double usual = has_good ? fuzzy::quantile(good_scores, 0.5) : 0;
  const double far_out = has_good ? usual + 4 * (fuzzy::quantile(good_scores, 0.9) - usual) : 0;
  const double plain = inspector.score_at(0.8);

  std::vector<Suspect> suspects;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    const Evidence& evidence = frames[k].evidence;
    const Record& record = records[k];
    if (evidence.fault) {
      suspects.push_back({evidence.file, "an outlier: " + evidence.detail});
    } else if (evidence.mismatch || evidence.deviation) {
      const std::string& words = evidence.deviation ? evidence.deviation->words : evidence.mismatch->words;
      if (frames[k].label == kGood) suspects.push_back({evidence.file, "labelled good, but " + words});
    } else if (frames[k].label != kGood && has_good && std::ranges::none_of(record.regions, &Region::tolerated) &&
               *record.score <= std::max(usual, plain)) {
      suspects.push_back(
          {evidence.file, fmt::format("labelled {}, but looks good", inspector.model().classes().at(frames[k].label))});
    } else if (frames[k].label == kGood && !record.regions.empty() &&
               (record.reason == Reason::defect || *record.score > std::max(far_out, plain))) {
      const Region& region = record.regions.front();
      suspects.push_back({evidence.file, fmt::format("labelled good, but looks defective ({}) at x {}, y {}",
                                                     region.class_name, region.finding.peak.x, region.finding.peak.y)});
    }
  }
  return suspects;
}

}  // namespace kilnsight
