#include "train/held_out.hpp"

#include "detect/findings.hpp"

namespace kilnsight {
namespace {

// On a part with marked defects, an unmarked finding this strong is taken for one that the labels missed.
constexpr double kMissedMark = 7;
constexpr int kProbeCount = 1100;

int probes_per_scene(const Course& course, const Shot& shot) {
  return std::min(drawn_per_scene(shot, course.recipe.classifier.level), 40);
}

Evidence judge_scene(const Course& course, const Classifier& classifier, const Shot& shot, const Scene& scene) {
  Evidence evidence{.file = shot.example->image.name,
                    .page = shot.page,
                    .fault = std::nullopt,
                    .size = shot.size,
                    .capture = shot.capture};
  find_defects(scene.frame, Surface(scene.frame, scene.capture, course.features),
               panel_of(classifier, {&classifier.voters.at(shot.fold), 1}), evidence);
  return evidence;
}

cv::Point cell_of(const Finding& finding) {
  return {finding.peak.x / features::kCellSize, finding.peak.y / features::kCellSize};
}

// The evidence of these cells alone, so that a mark elsewhere gets no credit for stopping a drawn defect.
Evidence evidence_within(const Evidence& whole, const Zone& zone) {
  if (whole.cell_scores.total() == 1) return whole;
  Evidence part{.file = whole.file,
                .fault = std::nullopt,
                .size = whole.size,
                .typicality = 1,
                .rest_score = kOutsideScore,
                .rest_shares = whole.rest_shares};
  const auto touches = [&](const Finding& finding) {
    return std::ranges::any_of(zone.cells, [&](cv::Point cell) { return cv::norm(cell - cell_of(finding)) < 2.5; });
  };
  std::ranges::copy_if(whole.findings, std::back_inserter(part.findings), touches);
  if (!part.findings.empty()) return part;
  for (const cv::Point cell : zone.cells)
    part.rest_score = std::max<double>(part.rest_score, whole.cell_scores.at<float>(cell));
  return part;
}

void add_probes(const Course& course, const Classifier& classifier, SceneKey key, const cv::Mat& frame,
                std::vector<Probe>& probes) {
  const Shot& shot = course.shots[key.shot];
  cv::RNG random = key.random(course.recipe.training.seed + 1);
  Scene scene = plain_scene(frame.clone(), shot);
  scene.defects.clear();
  const double contrast = probe_contrast(faintest_contrast(frame, shot.capture));
  std::vector<Sketch> sketches;
  for (int k = probes_per_scene(course, shot); k > 0; --k) {
    const Sketch sketch = probe_sketch(course, frame.size(), contrast, random);
    if (draw_defect(sketch, course.unknown(), scene, random)) sketches.push_back(sketch);
  }
  const Evidence whole = judge_scene(course, classifier, shot, scene);
  for (std::size_t k = 0; k < sketches.size(); ++k) {
    probes.push_back({sketches[k], {evidence_within(whole, scene.defects[k]), shot.part, course.unknown()}});
    probes.back().judged.evidence.cell_scores.release();
  }
}

}  // namespace

Trial judge_held_out(const Course& course, const Classifier& classifier) {
  const bool few_good = std::ranges::count(course.shots, kGood, &Shot::label) < kLeastGoodImages;
  const auto takes_probes = [&](const Shot& shot) { return few_good ? shot.shows_good() : shot.label() == kGood; };
  double room = 0;
  for (const Shot& shot : course.shots) room += takes_probes(shot) ? probes_per_scene(course, shot) : 0;
  const double copies = std::min(kProbeCount / room, course.by_cell() ? 30.0 : 1.0);

  std::vector<Trial> each(course.shots.size());
  for_each_frame(
      course.shots, course.recipe.capture, [](int) { return true; },
      [&](int index, const cv::Mat& frame) {
        const Shot& shot = course.shots[index];
        const Scene scene = plain_scene(frame, shot);
        Evidence evidence = judge_scene(course, classifier, shot, scene);
        evidence.cell_scores.release();
        each[index].shots.push_back({evidence, shot.part, shot.label()});
        if (few_good && shot.label() != kGood && shot.located) {
          std::erase_if(evidence.findings, [&](const Finding& finding) {
            return scene.doubtful(cell_of(finding)) != 0 || finding.score > kMissedMark;
          });
          each[index].unmarked.push_back({std::move(evidence), shot.part, kGood});
        }
        for (int copy = cvCeil(copies * index); takes_probes(shot) && copy < cvCeil(copies * (index + 1)); ++copy) {
          add_probes(course, classifier, {index, -1 - copy}, frame, each[index].probes);
        }
      });

  Trial trial;
  for (Trial& one : each) {
    std::ranges::move(one.shots, std::back_inserter(trial.shots));
    std::ranges::move(one.unmarked, std::back_inserter(trial.unmarked));
    std::ranges::move(one.probes, std::back_inserter(trial.probes));
  }
  return trial;
}

}  // namespace kilnsight
