#include "checks/check_set.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "base/wording.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

using Tolerances = std::map<std::string, Tolerance>;
using SampleFilter = std::function<bool(std::size_t)>;

std::string value_in_words(double value, Check::Unit unit) {
  if (unit == Check::Unit::share) return wording::percent(value);
  return wording::measure(value) + (unit == Check::Unit::pixels ? " px" : "");
}

std::string failure_in_words(const Check& check, double value, const Tolerance& tolerance, const Observation& seen,
                             const References& references) {
  const std::string shown = check.particulars ? check.particulars(seen, references) : value_in_words(value, check.unit);
  std::string words = fmt::format(fmt::runtime(check.words), shown);
  if (check.unit == Check::Unit::flag) return words;
  const bool low = tolerance.least && !(value >= *tolerance.least);
  return fmt::format("{}; the {} allowed is {}", words, low ? "least" : "most",
                     value_in_words((low ? tolerance.least : tolerance.most).value(), check.unit));
}

Tolerance tolerance_in_force(const Check& check, const Tolerances& trained, const CheckOptions& options) {
  const auto fitted = trained.find(check.name);
  Tolerance tolerance =
      fitted == trained.end() || check.margin.sides == Margin::Sides::neither ? check.untrained : fitted->second;
  if (const auto given = options.find(check.key()); given != options.end()) {
    if (given->second.least) tolerance.least = given->second.least;
    if (given->second.most) tolerance.most = given->second.most;
  }
  return tolerance;
}

void run_checks(bool of_capture, const References& references, const Tolerances& tolerances, const Observation& seen,
                const CheckOptions& options, Evidence& evidence) {
  for (const Check& check : all_checks()) {
    if ((check.stage == Check::Stage::capture) != of_capture) continue;
    const std::optional<double> value = check.measure(seen, references);
    if (!value) continue;
    const Tolerance tolerance = tolerance_in_force(check, tolerances, options);
    evidence.measurements.push_back({check.name, *value, !tolerance.allows(*value)});
    if (tolerance.allows(*value)) continue;

    std::string words = failure_in_words(check, *value, tolerance, seen, references);
    if (check.stage == Check::Stage::gauging) {
      if (!evidence.deviation) evidence.deviation = {check.reason, std::move(words)};
      continue;
    }
    if (check.stage != Check::Stage::part) {
      if (!evidence.fault) std::tie(evidence.fault, evidence.detail) = std::pair(check.reason, std::move(words));
      continue;
    }
    Mismatch mismatch{std::move(words)};
    if (check.marks == Check::Marks::any) mismatch.area = 1;
    if (check.marks == Check::Marks::by_area && *value > tolerance.most)
      mismatch.area = cv::contourArea(seen.capture.outline.corners) * (*value - tolerance.most.value_or(0));
    if (!evidence.mismatch || mismatch.area.value_or(HUGE_VAL) > evidence.mismatch->area.value_or(HUGE_VAL))
      evidence.mismatch = std::move(mismatch);
  }
}

References fit_references(std::span<const CheckSample> samples, const SampleFilter& wanted) {
  std::vector<cv::Size> sizes;
  std::vector<features::Outline> outlines;
  std::vector<double> areas;
  std::vector<double> lengths;
  std::vector<double> widths;
  std::vector<ShadeSample> shades;
  fuzzy::Matrix signatures(2 * samples.size(), samples.front().seen->signature.size());
  Eigen::Index rows = 0;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    if (!wanted(k)) continue;
    const Observation& seen = *samples[k].seen;
    for (const std::vector<float>* signature : {&seen.signature, &samples[k].closer_signature}) {
      if (!signature->empty())
        signatures.row(rows++) = fuzzy::FloatVector::Map(signature->data(), signatures.cols()).cast<double>();
    }
    sizes.push_back(seen.size);
    if (!samples[k].sound) continue;
    shades.push_back({&seen, samples[k].shade});
    if (seen.gauging) {
      lengths.push_back(seen.gauging->size.length());
      widths.push_back(seen.gauging->size.width());
    }
    if (!seen.capture.outline.whole()) continue;
    areas.push_back(cv::contourArea(outlines.emplace_back(seen.capture.outline).corners));
  }
  const bool colour = std::ranges::any_of(samples, [](const CheckSample& sample) { return sample.seen->colour; });
  const auto median = [](const std::vector<double>& values) {
    return values.empty() ? 0 : fuzzy::quantile(values, 0.5);
  };
  return {colour,
          FrameSizes::fit(sizes),
          median(areas),
          OutlineReferences::fit(outlines),
          SurfaceReferences::fit(signatures.topRows(rows)),
          {median(lengths), median(widths)},
          ShadeReferences::fit(shades)};
}

// One dark face among sixty is no odd image.
void admit_each_kind(const std::map<std::pair<int, std::string>, std::vector<double>>& kinds, const Margin& margin,
                     Tolerance& tolerance) {
  for (const auto& [kind, values] : kinds) {
    const Tolerance own = fit_tolerance({fuzzy::quantile(values, 0.5)}, margin);
    tolerance = {std::min(tolerance.least, own.least), std::max(tolerance.most, own.most)};
  }
}

// `values` has a row for each check, with an entry for each sample.
void fit_tolerances(std::span<const CheckSample> samples, const std::vector<std::vector<std::optional<double>>>& values,
                    const SampleFilter& wanted, CheckSet& set) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Check& check = all_checks()[index];
    std::vector<double> all;
    std::vector<double> sound;
    std::map<std::pair<int, std::string>, std::vector<double>> kinds;
    for (std::size_t k = 0; k < samples.size(); ++k) {
      const std::optional<double>& value = values[index][k];
      if (!value || !wanted(k)) continue;
      all.push_back(*value);
      if (!samples[k].sound) continue;
      sound.push_back(*value);
      const std::optional<PrintMatch>& print = samples[k].seen->print;
      if (print || !samples[k].shade.empty()) kinds[{print ? print->face : 0, samples[k].shade}].push_back(*value);
    }
    if (!sound.empty()) set.baseline[check.name] = UsualValues::of(sound);
    const bool of_gauging = check.stage == Check::Stage::gauging;
    const std::vector<double>& taken = of_gauging || check.stage == Check::Stage::part ? sound : all;
    if (taken.empty()) continue;
    Tolerance& tolerance = set.tolerances[check.name] = fit_tolerance(taken, check.margin);
    if (!of_gauging && !check.alike_on_all_faces) admit_each_kind(kinds, check.margin, tolerance);
  }
}

}  // namespace

CheckSet CheckSet::fit(std::span<const CheckSample> samples, const CheckOptions& options,
                       std::span<Evidence> held_out) {
  const auto outside = [&](int fold) { return [&, fold](std::size_t k) { return samples[k].fold != fold; }; };
  std::map<int, CheckSet> without_fold;
  for (const CheckSample& sample : samples) {
    if (!without_fold.contains(sample.fold))
      without_fold[sample.fold].references = fit_references(samples, outside(sample.fold));
  }

  std::vector values(all_checks().size(), std::vector<std::optional<double>>(samples.size()));
  tbb::parallel_for(std::size_t{0}, samples.size(), [&](std::size_t k) {
    for (std::size_t index = 0; index < values.size(); ++index)
      values[index][k] = all_checks()[index].measure(*samples[k].seen, without_fold.at(samples[k].fold).references);
  });
  for (auto& [fold, set] : without_fold) fit_tolerances(samples, values, outside(fold), set);
  tbb::parallel_for(std::size_t{0}, samples.size(), [&](std::size_t k) {
    const CheckSet& set = without_fold.at(samples[k].fold);
    set.check_capture(*samples[k].seen, options, held_out[k]);
    set.check_part(*samples[k].seen, options, held_out[k]);
  });

  CheckSet set;
  fit_tolerances(
      samples, values, [](std::size_t) { return true; }, set);
  // As a reference, an odd frame would let the next one like it pass.
  const auto is_usual = [&](std::size_t k) {
    return std::ranges::all_of(held_out[k].measurements, [&](const Measurement& each) {
      return (each.check != "novelty" && each.check != "outline") || set.tolerances[each.check].allows(each.value) ||
             !samples[k].sound;
    });
  };
  set.references = fit_references(samples, is_usual);
  return set;
}

Tolerance CheckSet::tolerance(const std::string& name, const CheckOptions& options) const {
  const auto check = std::ranges::find(all_checks(), name, &Check::name);
  return check == all_checks().end() ? Tolerance() : tolerance_in_force(*check, tolerances, options);
}

void CheckSet::check_capture(const Observation& seen, const CheckOptions& options, Evidence& evidence) const {
  run_checks(true, references, tolerances, seen, options, evidence);
}

void CheckSet::check_part(const Observation& seen, const CheckOptions& options, Evidence& evidence) const {
  run_checks(false, references, tolerances, seen, options, evidence);
  if (seen.print) evidence.face = {seen.print->face, seen.print->registration.turn};
  if (seen.gauging) evidence.part_size = seen.gauging->size;
  evidence.shade = references.shades.shade_of(seen);
  evidence.typicality =
      typicality_at(std::ranges::find(evidence.measurements, "novelty", &Measurement::check)->value, novelty_limit());
  if (evidence.fault != Reason::unfamiliar) return;
  // The novelty's own change would only say again that the surface is unlike the trained ones.
  std::vector<Measurement> others = evidence.measurements;
  std::erase_if(others, [](const Measurement& each) { return each.check == "novelty"; });
  for (const Change& change : find_changes(baseline, others)) evidence.detail += "; " + change.words;
}

}  // namespace kilnsight
