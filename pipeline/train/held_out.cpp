#include "train/held_out.hpp"

#include "detect/findings.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

constexpr int kProbeCount = 1100;

int probes_per_scene(const TrainingContext& context, const TrainingFrame& frame) {
  return std::min(defects_per_scene(frame, *context.descriptor), 40);
}

Evidence blank_evidence(const TrainingFrame& frame) {
  return {.file = frame.example->image.name,
          .page = frame.page,
          .fault = std::nullopt,
          .size = frame.seen.size,
          .capture = frame.seen.capture};
}

cv::Point cell_of(const Finding& finding, const Scene& scene) {
  return {finding.peak.x / scene.cell_size.width, finding.peak.y / scene.cell_size.height};
}

// The evidence of these cells alone, so that a mark elsewhere gets no credit for stopping a synthetic defect.
Evidence evidence_within(const Evidence& whole, const Scene& scene, const Zone& zone) {
  Evidence part{.file = whole.file,
                .fault = std::nullopt,
                .size = whole.size,
                .typicality = 1,
                .rest_score = kOutsideScore,
                .rest_shares = whole.rest_shares};
  const auto touches = [&](const Finding& finding) {
    return std::ranges::any_of(zone.cells,
                               [&](cv::Point cell) { return cv::norm(cell - cell_of(finding, scene)) < 2.5; });
  };
  std::ranges::copy_if(whole.findings, std::back_inserter(part.findings), touches);
  if (!part.findings.empty()) return part;
  for (const cv::Point cell : zone.cells)
    part.rest_score = std::max<double>(part.rest_score, whole.cell_scores.at<float>(cell));
  return part;
}

void add_probes(const TrainingContext& context, const ModelData& model, SceneKey key, const cv::Mat& pixels,
                std::vector<Probe>& probes) {
  const TrainingFrame& frame = context.frames[key.frame];
  cv::RNG random = key.random(context.recipe.training.seed + 1);
  Scene scene = plain_scene(pixels.clone(), frame, *context.descriptor);
  scene.defects.clear();
  const double contrast = probe_contrast(faintest_contrast(pixels, scene.capture));
  std::vector<DefectParameters> defects;
  for (int k = probes_per_scene(context, frame); k > 0; --k) {
    const DefectParameters defect = probe_defect(context, pixels.size(), contrast, random);
    if (add_synthetic_defect(defect, context.unknown(), scene, random)) defects.push_back(defect);
  }
  Evidence whole = blank_evidence(frame);
  find_defects(scene.frame, model.detectors, {.held_out_fold = frame.fold}, whole);
  for (std::size_t k = 0; k < defects.size(); ++k) {
    probes.push_back({defects[k], {evidence_within(whole, scene, scene.defects[k]), frame.part, context.unknown()}});
  }
}

// Beside marked defects, an unmarked finding that is as strong as many of them is taken for one that the labels missed.
void drop_missed_marks(const std::vector<std::vector<double>>& marked_scores, std::span<HeldOut> unmarked) {
  std::vector<double> scores;
  for (const std::vector<double>& some : marked_scores) scores.insert(scores.end(), some.begin(), some.end());
  if (scores.empty()) return;
  const double plain = fuzzy::quantile(scores, 0.25);
  for (HeldOut& surface : unmarked)
    std::erase_if(surface.evidence.findings, [&](const Finding& finding) { return finding.score > plain; });
}

}  // namespace

HeldOutRun judge_held_out(const TrainingContext& context, const ModelData& model) {
  const bool few_good = std::ranges::count_if(context.frames, &TrainingFrame::good) < kLeastGoodImages;
  const auto stands_for_good = [&](const TrainingFrame& frame) { return few_good ? frame.shows_good() : frame.good(); };
  double room = 0;
  for (const TrainingFrame& frame : context.frames)
    room += stands_for_good(frame) ? probes_per_scene(context, frame) : 0;
  const double copies = std::min(kProbeCount / room, context.descriptor->has_one_cell() ? 1.0 : 30.0);

  std::vector<Evidence> judged(context.frames.size());
  std::vector<Observation> seen(context.frames.size());
  std::vector<std::vector<double>> marked_scores(context.frames.size());
  std::vector<HeldOutRun> each(context.frames.size());
  for_each_frame(
      context.frames, context.recipe.capture, context.progress, [](int) { return true; },
      [&](int index, const cv::Mat& pixels) {
        const TrainingFrame& frame = context.frames[index];
        Evidence& evidence = judged[index] = blank_evidence(frame);
        seen[index] = frame.seen;
        seen[index].signature = find_defects(pixels, model.detectors, {.held_out_fold = frame.fold}, evidence);
        evidence.cell_scores.release();
        if (!stands_for_good(frame)) return;
        if (!frame.good()) {
          const Scene scene = plain_scene(pixels, frame, *context.descriptor);
          std::erase_if(each[index].unmarked.emplace_back(HeldOut{evidence, frame.part, kGood}).evidence.findings,
                        [&](const Finding& finding) {
                          const bool marked = scene.doubtful(cell_of(finding, scene)) != 0;
                          if (marked) marked_scores[index].push_back(finding.score);
                          return marked;
                        });
        }
        for (int copy = cvCeil(copies * index); copy < cvCeil(copies * (index + 1)); ++copy)
          add_probes(context, model, {index, -1 - copy}, pixels, each[index].probes);
      });

  std::vector<CheckSample> samples;
  for (std::size_t k = 0; k < seen.size(); ++k)
    samples.push_back({&seen[k], context.frames[k].fold, stands_for_good(context.frames[k])});
  HeldOutRun run{.checks = CheckSet::fit(samples, context.recipe.checks, judged)};
  for (std::size_t k = 0; k < each.size(); ++k) {
    run.frames.push_back({std::move(judged[k]), context.frames[k].part, context.frames[k].label()});
    std::ranges::move(each[k].unmarked, std::back_inserter(run.unmarked));
    std::ranges::move(each[k].probes, std::back_inserter(run.probes));
  }
  drop_missed_marks(marked_scores, run.unmarked);
  return run;
}

}  // namespace kilnsight
