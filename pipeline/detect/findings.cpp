#include "detect/findings.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "detect/attribution.hpp"
#include "detect/cell_groups.hpp"
#include "detect/cell_scores.hpp"
#include "detect/defect_size.hpp"

namespace kilnsight {
namespace {

// The ensemble's verdict on the class of a group's strongest cells.
std::vector<double> class_shares(const CellGroup& group, const Detector& detector, const features::FeatureMap& map,
                                 std::span<Predictor> predictors) {
  constexpr std::size_t kMostCells = 24;
  const auto cells = std::span(group.cells).first(std::min(kMostCells, (group.cells.size() + 1) / 2));
  const fuzzy::FloatMatrix prepared =
      detector.classifier.preprocessing.apply(describe_cells(*detector.descriptor, map, cells));
  std::vector<float> shares(detector.classifier.members.front().prototypes.classes);
  for (Predictor& predictor : predictors) {
    predictor.predict(prepared);
    const float weight = 1 / static_cast<float>(cells.size() * predictors.size());
    for (int cell = 0; cell < prepared.rows(); ++cell) predictor.add_shares(cell, weight, shares.data());
  }
  return {shares.begin(), shares.end()};
}

// Without a plain defect's faint fringe, which counts as evidence but is not the defect: the cells that are more likely
// good than not, and far weaker than the strongest.
std::vector<cv::Point> core_cells(const std::vector<cv::Point>& cells, const cv::Mat1f& scores) {
  const float peak = scores(cells.front());
  const float least = std::min(peak - 8, 0.0F);
  return {cells.begin(), std::ranges::find_if(cells, [&](cv::Point cell) { return scores(cell) < least; })};
}

// One finding, or one for each stretch of a long crack. Rules then see the score and the length of the whole crack.
std::vector<Finding> locate(const CellGroup& group, const cv::Mat& frame, cv::Size cell_size,
                            const Evidence& evidence) {
  const cv::Rect whole({}, frame.size());
  std::vector<Finding> findings;
  for (const std::vector<cv::Point>& stretch : compact_stretches(group.cells)) {
    const std::vector<cv::Point> cells = core_cells(stretch, evidence.cell_scores);
    const cv::Rect peak = in_pixels({cells.front(), cv::Size(1, 1)}, cell_size) & whole;
    findings.push_back({.box = in_pixels(cv::boundingRect(cells), cell_size) & whole,
                        .peak = peak.tl() + cv::Point(peak.width / 2, peak.height / 2),
                        .score = group.score});
    measure_defect(frame, evidence.capture.outline, cells, cell_size, findings.back());
    if (stretch.size() == group.cells.size()) break;
    const cv::Size2f extent = cv::minAreaRect(group.cells).size;
    findings.back().length = std::max(extent.width, extent.height) * cell_size.width;
  }
  return findings;
}

void run_detector(const cv::Mat& frame, const Detector& detector, const features::FeatureMap& map, const Search& search,
                  Evidence& evidence) {
  const cv::Mat1f scores = score_cells(detector, map, search.held_out_fold);
  evidence.cell_scores = scores;
  evidence.heat_area = in_pixels({{}, scores.size()}, map.cell_size);

  const GroupedCells grouped = group_cells(scores, detector.classifier.thresholds.suspicious);
  evidence.rest_score = grouped.rest.score;
  std::vector<std::vector<Finding>> found(grouped.groups.size());
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, grouped.groups.size() + 1, 4),
                    [&](const tbb::blocked_range<std::size_t>& some) {
                      std::vector<Predictor> predictors = make_predictors(detector.classifier, search.held_out_fold);
                      for (std::size_t k = some.begin(); k < some.end(); ++k) {
                        if (k == grouped.groups.size()) {
                          evidence.rest_shares = class_shares(grouped.rest, detector, map, predictors);
                          continue;
                        }
                        found[k] = locate(grouped.groups[k], frame, map.cell_size, evidence);
                        const std::vector<double> shares = class_shares(grouped.groups[k], detector, map, predictors);
                        for (Finding& finding : found[k]) finding.shares = shares;
                      }
                    });
  for (std::vector<Finding>& some : found) std::ranges::move(some, std::back_inserter(evidence.findings));
}

}  // namespace

std::vector<float> find_defects(const cv::Mat& frame, std::span<const Detector> detectors, const Search& search,
                                Evidence& evidence) {
  const Detector& detector = detectors.front();
  const auto map = detector.descriptor->map(frame, evidence.capture);
  run_detector(frame, detector, *map, search, evidence);
  if (search.explain) explain_findings(detector, *map, 0, evidence.findings);
  return map->signature;
}

}  // namespace kilnsight
