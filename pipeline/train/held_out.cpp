#include "train/held_out.hpp"

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/fusion.hpp"

namespace kilnsight {
namespace {

struct ProbeBudget {
  /// Half of them set the threshold, and half find the smallest sizes that are stopped.
  double probes = 1100;
  /// Within these, they are spread over as many parts as possible.
  int least_in_scene = 5;
  int most_in_scene = 40;
  double most_copies = 45;
};
constexpr ProbeBudget kProbes;

Evidence merged(Detections detections, const TrainingFrame& frame, const ModelData& model) {
  Evidence evidence{.file = frame.example->image.name,
                    .page = frame.page,
                    .fault = std::nullopt,
                    .size = frame.seen.size,
                    .capture = frame.seen.capture};
  merge_detections(std::move(detections), model.detectors, evidence);
  return evidence;
}

// What a detector saw at a probe alone, so that a mark elsewhere gets no credit for stopping it.
Detection detection_within(const Detection& whole, const Scene& scene, const Zone& zone, double size) {
  Detection part{.rest_score = kOutsideScore, .rest_shares = whole.rest_shares, .cell_size = whole.cell_size};
  // A cell that is wider than the probe may owe its score to another.
  if (whole.cell_size != scene.cell_size && whole.cell_size.width > size) return part;
  const auto cell_at = [&](cv::Point pixel) {
    return cv::Point(pixel.x / whole.cell_size.width, pixel.y / whole.cell_size.height);
  };
  std::vector<cv::Point> cells = zone.cells;
  for (cv::Point& cell : cells) cell = cell_at({cell.x * scene.cell_size.width, cell.y * scene.cell_size.height});
  std::ranges::copy_if(whole.findings, std::back_inserter(part.findings), [&](const Finding& finding) {
    return std::ranges::any_of(cells, [&](cv::Point cell) { return cv::norm(cell - cell_at(finding.peak)) < 1.5; });
  });
  for (const cv::Point cell : cells) part.rest_score = std::max<double>(part.rest_score, whole.cell_scores(cell));
  return part;
}

void add_probes(const TrainingContext& context, const ModelData& model, SceneKey key, const cv::Mat& pixels, int count,
                double plain, Sighting& sighting) {
  const TrainingFrame& frame = context.frames[key.frame];
  cv::RNG random = key.random(context.recipe.training.seed + 1);
  Scene scene = plain_scene({pixels.clone(), frame.seen.capture}, frame, *context.descriptor);
  scene.defects.clear();
  std::vector<Probe> painted;
  for (const Probe& probe : plan_probes(context, frame, count, plain, random)) {
    if (add_synthetic_defect(probe.defect, context.unknown(), scene, random)) painted.push_back(probe);
  }
  const Detections whole =
      run_detectors(frame.without_print(scene.frame), scene.capture, model.detectors, {.held_out_fold = frame.fold});
  for (std::size_t k = 0; k < painted.size(); ++k) {
    Detections& within = sighting.probes.emplace_back(painted[k], Detections()).second;
    for (const Detection& detection : whole)
      within.push_back(detection_within(detection, scene, scene.defects[k], painted[k].defect.size));
  }
}

void drop_marked_findings(const Scene& scene, Sighting& sighting) {
  const cv::Size cell = scene.cell_size;
  for (Detection& detection : sighting.good) {
    // A coarse cell sees as far as its neighbours.
    const int cells = detection.cell_size.width / cell.width;
    const int margin = cells == 1 ? 0 : 2 * cells;
    std::erase_if(detection.findings, [&](const Finding& finding) {
      const cv::Rect near(finding.peak.x / cell.width - margin, finding.peak.y / cell.height - margin, 2 * margin + 1,
                          2 * margin + 1);
      const bool marked = cv::countNonZero(scene.doubtful(near & cv::Rect({}, scene.doubtful.size()))) > 0;
      if (marked && cells == 1) sighting.marked_scores.push_back(finding.score);
      return marked;
    });
  }
}

// Beside marked defects, an unmarked finding that is as strong as many of them is taken for one that the labels missed.
void drop_missed_marks(std::span<const Sighting> sightings, std::span<HeldOut> unmarked) {
  std::vector<double> scores;
  for (const Sighting& sighting : sightings) std::ranges::copy(sighting.marked_scores, std::back_inserter(scores));
  if (scores.empty()) return;
  const double plain = fuzzy::quantile(scores, 0.25);
  for (HeldOut& surface : unmarked)
    std::erase_if(surface.evidence.findings, [&](const Finding& finding) { return finding.score > plain; });
}

void add_results(const TrainingContext& context, const ModelData& model, const TrainingFrame& frame, Sighting& sighting,
                 HeldOutRun& run) {
  const HeldOut& host = run.frames.back();
  if (!frame.good() && !sighting.good.empty())
    run.unmarked.push_back({merged(std::move(sighting.good), frame, model), frame.part, kGood});
  for (auto& [probe, detections] : sighting.probes) {
    probe.evidence = merged(detections, frame, model);
    run.probes.push_back(probe);
    if (!probe.calibrates) continue;
    // A defect that is not seen escapes only if its part passes otherwise. So where the surface's own marks hide
    // defects, few parts may pass. A part that was labelled defective or stopped for review tells nothing of that.
    for (std::size_t k = 0; k < detections.size() && frame.good() && host.fair; ++k)
      detections[k].rest_score = std::max(detections[k].rest_score, sighting.whole[k].score());
    run.synthetic.push_back({merged(std::move(detections), frame, model), frame.part, context.unknown()});
  }
}

}  // namespace

HeldOutRun judge_held_out(const TrainingContext& context, ModelData& model) {
  const std::span<const TrainingFrame> frames = context.frames;
  const auto fair_good = [](const TrainingFrame& frame) { return frame.good() && frame.fair; };
  const bool few_good = std::ranges::count_if(frames, &TrainingFrame::good) < kEnoughGoodImages;
  const bool few_fair = std::ranges::count_if(frames, fair_good) < kLeastGoodImages;
  const auto stands_for_good = [&](const TrainingFrame& frame) { return few_good ? frame.shows_good() : frame.good(); };
  const auto hosts_probes = [&](const TrainingFrame& frame) {
    return stands_for_good(frame) && (frame.fair || few_fair);
  };
  const double hosts = std::ranges::count_if(frames, hosts_probes);
  const auto probes_in = [&](const TrainingFrame& frame) {
    return std::min(defects_per_scene(frame, *context.descriptor),
                    std::clamp(cvCeil(kProbes.probes / hosts), kProbes.least_in_scene, kProbes.most_in_scene));
  };
  double room = 0;
  for (const TrainingFrame& frame : frames) room += hosts_probes(frame) ? probes_in(frame) : 0;
  const double copies = std::min(kProbes.probes / room, context.descriptor->has_one_cell() ? 1 : kProbes.most_copies);
  const double plain = plain_contrast(frames);
  const bool enough_defects = has_enough_defects(frames);
  const bool has_shades = !std::ranges::all_of(frames, &std::string::empty, &TrainingFrame::shade);

  std::vector<Sighting> sightings(frames.size());
  for_each_frame(
      frames, context.recipe.capture, context.progress, [](int) { return true; },
      [&](int index, const cv::Mat& pixels) {
        const TrainingFrame& frame = frames[index];
        Sighting& sighting = sightings[index];
        sighting.whole = run_detectors(frame.without_print(pixels), frame.seen.capture, model.detectors,
                                       {.held_out_fold = frame.fold, .sum_up = has_shades || enough_defects});
        for (Detection& detection : sighting.whole) detection.cell_scores.release();
        if (frame.seen.print) {
          sighting.closer_signature =
              context.descriptor->map(model.prints.without_print(pixels, frame.seen), frame.seen.capture)->signature;
        }
        if (!stands_for_good(frame)) return;
        sighting.good = sighting.whole;
        if (!frame.good())
          drop_marked_findings(plain_scene({pixels, frame.seen.capture}, frame, *context.descriptor), sighting);
        for (int copy = cvCeil(copies * index); hosts_probes(frame) && copy < cvCeil(copies * (index + 1)); ++copy)
          add_probes(context, model, {index, -1 - copy}, pixels, probes_in(frame), plain, sighting);
      });
  fit_fusion(frames, sightings, model.detectors);

  std::vector<Observation> seen(frames.size());
  std::vector<CheckSample> samples;
  std::vector<Evidence> judged;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    seen[k] = frames[k].seen;
    seen[k].signature = sightings[k].whole.front().signature;
    seen[k].texture = sightings[k].whole.front().texture();
    samples.push_back(
        {&seen[k], frames[k].fold, stands_for_good(frames[k]), frames[k].shade, sightings[k].closer_signature});
    judged.push_back(merged(sightings[k].whole, frames[k], model));
  }
  model.checks = CheckSet::fit(samples, context.recipe.checks, judged);

  HeldOutRun run;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    run.frames.push_back({std::move(judged[k]), frames[k].part, frames[k].label(), frames[k].fair});
    add_results(context, model, frames[k], sightings[k], run);
  }
  drop_missed_marks(sightings, run.unmarked);
  return run;
}

}  // namespace kilnsight
