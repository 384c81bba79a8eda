#include "detect/findings.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <opencv2/imgproc.hpp>

#include "base/isolated.hpp"
#include "detect/attribution.hpp"
#include "detect/cell_groups.hpp"
#include "detect/cell_scores.hpp"
#include "detect/defect_size.hpp"
#include "kilnsight/features/image_pyramid.hpp"

namespace kilnsight {
namespace {

// In log-odds.
struct RegionOptions {
  /// How far a region's fringe lies below its strongest cell.
  float fringe_below_peak = 8;
  /// A finer finding this far below a coarse one is a speck on a stain, and not the same defect.
  double speck_below_stain = 6;
};
constexpr RegionOptions kRegions;

// The ensemble's verdict on a group, from its strongest cells.
struct GroupVerdict {
  double score = 0;
  std::vector<double> shares;
};

// A cell's score is the mean of the members' log-odds, which cancels their errors. Thresholds come from single members,
// whose errors stay, so by that mean alone more defects would pass than was measured. A group's score therefore moves
// towards the mean of the members' odds, which is the higher the more they disagree.
GroupVerdict judge_group(const CellGroup& group, const Detector& detector, const features::FeatureMap& map,
                         std::span<Predictor> predictors) {
  constexpr std::size_t kMostCells = 24;
  const auto cells = std::span(group.cells).first(std::min(kMostCells, (group.cells.size() + 1) / 2));
  const fuzzy::FloatMatrix prepared =
      detector.classifier.preprocessing.apply(describe_cells(*detector.descriptor, map, cells));
  std::vector<float> shares(detector.classifier.members.front().prototypes.classes);
  Eigen::ArrayXXd logits(prepared.rows(), std::ssize(predictors));
  for (int member = 0; member < logits.cols(); ++member) {
    Predictor& predictor = predictors[member];
    predictor.predict(prepared);
    for (int cell = 0; cell < prepared.rows(); ++cell) {
      predictor.add_shares(cell, 1 / static_cast<float>(logits.size()), shares.data());
      logits(cell, member) = predictor.score(cell) / detector.softness;
    }
  }
  const double dissent = detector.softness * std::log(logits.exp().mean() / logits.rowwise().mean().exp().mean());
  return {group.score + detector.dissent_weight * dissent, {shares.begin(), shares.end()}};
}

// Without a plain defect's faint fringe, which counts as evidence but is not the defect: the cells that are more likely
// good than not, and far weaker than the strongest.
std::vector<cv::Point> core_cells(const std::vector<cv::Point>& cells, const cv::Mat1f& scores) {
  const float least = std::min(scores(cells.front()) - kRegions.fringe_below_peak, 0.0F);
  return {cells.begin(), std::ranges::find_if(cells, [&](cv::Point cell) { return scores(cell) < least; })};
}

// One finding, or one for each stretch of a long crack. Rules then see the score and the length of the whole crack.
std::vector<Finding> locate(const CellGroup& group, const cv::Mat& frame, std::span<const cv::Range> spans,
                            const Detection& detection, int reduction) {
  const cv::Size cell_size = detection.cell_size;
  const cv::Rect whole({}, frame.size());
  std::vector<Finding> findings;
  for (const std::vector<cv::Point>& stretch : compact_stretches(group.cells)) {
    const std::vector<cv::Point> cells = core_cells(stretch, detection.cell_scores);
    const cv::Rect peak = in_pixels({cells.front(), cv::Size(1, 1)}, cell_size) & whole;
    findings.push_back({.box = in_pixels(cv::boundingRect(cells), cell_size) & whole,
                        .peak = peak.tl() + cv::Point(peak.width / 2, peak.height / 2)});
    measure_defect(frame, spans, cells, cell_size, reduction, findings.back());
    if (stretch.size() == group.cells.size()) break;
    const cv::Size2f extent = cv::minAreaRect(group.cells).size;
    findings.back().length = std::max(extent.width, extent.height) * cell_size.width;
  }
  return findings;
}

Detection run_detector(features::ImagePyramid& pyramid, std::span<const cv::Range> spans, const Detector& detector,
                       int first_prototype, const Search& search) {
  const features::ImagePyramid::Level& level = pyramid.at(detector.descriptor->reduction);
  const auto map = detector.descriptor->map(level.frame, level.capture);
  Detection detection{.cell_scores = score_cells(detector, *map, search.held_out_fold),
                      .cell_size = map->cell_size * detector.descriptor->reduction,
                      .signature = map->signature};

  if ((search.sum_up && first_prototype == 0) || detector.prior) detection.extremes = feature_extremes(*map);
  if (detector.prior) detection.prior = detector.prior->log_odds(detection.extremes);
  const GroupedCells grouped =
      group_cells(detection.cell_scores, detector.classifier.thresholds.suspicious, detector.softness);

  std::vector<std::vector<Finding>> found(grouped.groups.size());
  const features::ImagePyramid::Level& whole = pyramid.at(1);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, grouped.groups.size() + 1, 4),
                    [&](const tbb::blocked_range<std::size_t>& some) {
                      std::vector<Predictor> predictors = make_predictors(detector.classifier, search.held_out_fold);
                      for (std::size_t k = some.begin(); k < some.end(); ++k) {
                        if (k == grouped.groups.size()) {
                          GroupVerdict rest = judge_group(grouped.rest, detector, *map, predictors);
                          detection.rest_score = rest.score;
                          detection.rest_shares = std::move(rest.shares);
                          continue;
                        }
                        found[k] =
                            locate(grouped.groups[k], whole.frame, spans, detection, detector.descriptor->reduction);
                        const GroupVerdict verdict = judge_group(grouped.groups[k], detector, *map, predictors);
                        for (Finding& finding : found[k]) {
                          finding.score = verdict.score;
                          finding.shares = verdict.shares;
                        }
                      }
                    });
  for (std::vector<Finding>& some : found) std::ranges::move(some, std::back_inserter(detection.findings));
  std::ranges::stable_sort(detection.findings, std::greater(), &Finding::score);
  if (search.explain) explain_findings(detector, *map, first_prototype, detection.findings);
  if (detector.gain != 1) detection.scale(detector.gain);
  return detection;
}

// A coarse finding joins the strongest finer one in its box that is not far weaker. That one keeps its box, its class
// and its measures, which are the more exact.
void merge_finding(Finding coarse, std::size_t finer_count, std::vector<Finding>& findings) {
  for (Finding& finer : std::span(findings).first(finer_count)) {
    if ((finer.box & coarse.box).empty() || finer.score < coarse.score - kRegions.speck_below_stain) continue;
    finer.score = std::max(finer.score, coarse.score);
    return;
  }
  findings.push_back(std::move(coarse));
}

// A surface's own marks seldom fool two unlike detectors at once. This lowers the higher score to the soft mean of
// both, by at most 0.7 of the blend, so that a defect that is plain to either still stands.
double disagreement(std::span<const Detection> detections, std::span<const Detector> detectors) {
  const double blend = detectors.back().blend;
  if (blend == 0) return 0;
  double others = kOutsideScore;
  for (std::size_t k = 0; k + 1 < detections.size(); ++k)
    others = std::max(others, detections[k].score() + detectors[k].offset);
  const double gap = std::abs(detections.back().score() + detectors.back().offset - others);
  return -blend * std::log((1 + std::exp(-gap / blend)) / 2);
}

}  // namespace

void Detection::scale(double gain) {
  for (Finding& finding : findings) finding.score *= gain;
  rest_score *= gain;
  if (!cell_scores.empty()) cell_scores *= gain;
}

std::vector<Detection> run_detectors(const cv::Mat& frame, const features::Capture& capture,
                                     std::span<const Detector> detectors, const Search& search) {
  const std::vector<cv::Range> spans = features::part_spans(capture.outline, frame.size());
  std::vector<int> first_prototypes{0};
  for (const Detector& detector : detectors) {
    int& next = first_prototypes.emplace_back(int{first_prototypes.back()});
    for (const Member& member : detector.classifier.members) next += static_cast<int>(member.prototypes.labels.size());
  }
  std::vector<Detection> detections(detectors.size());
  const auto run = [&](std::size_t first, std::size_t end) {
    features::ImagePyramid pyramid(frame, capture);
    for (std::size_t k = first; k < end; ++k)
      detections[k] = run_detector(pyramid, spans, detectors[k], first_prototypes[k], search);
  };
  // Coarse levels that are too small to share out fill the gaps that the finest leaves. Larger ones would only add to
  // its memory.
  constexpr std::size_t kMostPixelsAtOnce = 20'000'000;
  if (detectors.size() > 1 && frame.total() <= kMostPixelsAtOnce) {
    tbb::parallel_invoke([&] { run_whole([&] { run(1, detectors.size()); }); }, [&] { run_whole([&] { run(0, 1); }); });
  } else {
    run(0, detectors.size());
  }
  return detections;
}

void merge_detections(std::vector<Detection> detections, std::span<const Detector> detectors, Evidence& evidence) {
  const cv::Size cell = detections.front().cell_size;
  evidence.rest_score = -HUGE_VAL;
  evidence.prior = detections.front().prior;
  const double shift = evidence.prior - disagreement(detections, detectors);
  for (std::size_t k = 0; k < detections.size(); ++k) {
    Detection& detection = detections[k];
    const double offset = detectors[k].offset + shift;
    if (detection.rest_score + offset > evidence.rest_score) {
      evidence.rest_score = detection.rest_score + offset;
      evidence.rest_shares = std::move(detection.rest_shares);
    }
    const std::size_t finer_count = evidence.findings.size();
    for (Finding& finding : detection.findings) {
      finding.score += offset;
      merge_finding(std::move(finding), finer_count, evidence.findings);
    }
    std::ranges::stable_sort(evidence.findings, std::greater(), &Finding::score);

    if (k == 0) {
      evidence.cell_scores = detection.cell_scores;
      if (offset != 0 && !evidence.cell_scores.empty()) evidence.cell_scores += offset;
      evidence.heat_area = in_pixels({{}, detection.cell_scores.size()}, cell);
    } else if (!evidence.cell_scores.empty()) {
      cv::Mat stretched;
      const double stretch = static_cast<double>(detection.cell_size.width) / cell.width;
      cv::resize(detection.cell_scores + offset, stretched,
                 {cvCeil(stretch * detection.cell_scores.cols), cvCeil(stretch * detection.cell_scores.rows)});
      cv::max(evidence.cell_scores, stretched(cv::Rect({}, evidence.cell_scores.size())), evidence.cell_scores);
    }
  }
}

}  // namespace kilnsight
