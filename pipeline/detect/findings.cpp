#include "detect/findings.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "base/first_few.hpp"
#include "detect/cell_groups.hpp"
#include "detect/defect_size.hpp"

namespace kilnsight {
namespace {

// The voters' verdict on the class of a group's strongest cells.
std::vector<double> class_shares(const CellGroup& group, const Surface& surface, const Panel& panel,
                                 std::span<Ballot> ballots) {
  constexpr std::size_t kMostCells = 24;
  const auto cells = std::span(group.cells).first(std::min(kMostCells, (group.cells.size() + 1) / 2));
  const fuzzy::FloatMatrix prepared = panel.preparation.apply(surface.describe(cells));
  std::vector<float> shares(panel.voters.front().prototypes.classes);
  for (Ballot& ballot : ballots) {
    ballot.cast(prepared);
    const float weight = 1 / static_cast<float>(cells.size() * ballots.size());
    for (int cell = 0; cell < prepared.rows(); ++cell) ballot.add_shares(cell, weight, shares.data());
  }
  return {shares.begin(), shares.end()};
}

// Without a plain defect's faint fringe, which counts as evidence but is not the defect.
std::vector<cv::Point> core_cells(const CellGroup& group, const cv::Mat1f& scores) {
  const float peak = scores(group.cells.front());
  const float least = std::min(peak - 8, 0.0F);
  return {group.cells.begin(), std::ranges::find_if(group.cells, [&](cv::Point cell) { return scores(cell) < least; })};
}

cv::Rect in_pixels(cv::Rect cells, const Surface& surface) {
  const cv::Size cell = surface.cell_size();
  return {cells.x * cell.width, cells.y * cell.height, cells.width * cell.width, cells.height * cell.height};
}

Finding locate(const CellGroup& group, const cv::Mat& frame, const Surface& surface, const Evidence& evidence) {
  const cv::Rect whole({}, frame.size());
  const std::vector<cv::Point> core = core_cells(group, evidence.cell_scores);
  const cv::Rect peak = in_pixels({core.front(), cv::Size(1, 1)}, surface) & whole;
  Finding finding{.box = in_pixels(cv::boundingRect(core), surface) & whole,
                  .peak = peak.tl() + cv::Point(peak.width / 2, peak.height / 2),
                  .score = group.score};
  if (surface.cell_size() != frame.size()) {
    measure_defect(frame, evidence.capture.outline, core, finding);
    return finding;
  }
  finding.area = whole.area();
  finding.length = std::max(whole.width, whole.height);
  finding.breadth = std::min(whole.width, whole.height);
  return finding;
}

std::vector<PrototypeMatch> nearest_prototypes(std::span<const Ballot> ballots) {
  constexpr std::size_t kShown = 3;
  std::vector<PrototypeMatch> matches;
  for (const Ballot& ballot : ballots) {
    const auto degrees = ballot.memberships(0);
    for (Eigen::Index j = 0; j + 1 < degrees.size(); ++j)
      matches.push_back({static_cast<int>(matches.size()), degrees(j)});
  }
  std::ranges::stable_sort(matches, std::greater(), &PrototypeMatch::membership);
  matches.resize(std::min(matches.size(), kShown));
  return matches;
}

// The features of each measure: its own cell's, and those of the neighbourhoods, whose names add a suffix.
std::vector<std::vector<int>> feature_families(const FeatureSet& features) {
  std::map<std::string_view, std::size_t> places;
  std::vector<std::vector<int>> families;
  for (int feature = 0; feature < features.size(); ++feature) {
    const std::string_view name = features.names[feature];
    const auto [place, added] = places.emplace(name.substr(0, name.find('.')), families.size());
    if (added) families.emplace_back();
    families[place->second].push_back(feature);
  }
  return families;
}

// A family's weight is how far the score falls when its features alone are given good surface's values.
void account_for(const fuzzy::FloatVector& cell, const FeatureSet& features, const Classifier& classifier,
                 std::span<const std::vector<int>> families, std::span<Ballot> ballots, Finding& finding) {
  constexpr std::size_t kShown = 5;
  const fuzzy::Normaliser& good = classifier.good_surface;
  fuzzy::FloatMatrix trials = cell.replicate(std::ssize(families) + 1, 1);
  for (int family = 0; family < std::ssize(families); ++family) {
    for (const int feature : families[family]) trials(family + 1, feature) = static_cast<float>(good.offset(feature));
  }
  const fuzzy::FloatMatrix prepared = classifier.preparation.apply(trials);
  std::vector<std::pair<double, int>> falls(families.size());
  for (Ballot& ballot : ballots) {
    ballot.cast(prepared);
    for (int family = 0; family < std::ssize(families); ++family) {
      falls[family] = {falls[family].first + ballot.score(0) - ballot.score(family + 1), family};
    }
  }
  finding.prototypes = nearest_prototypes(ballots);

  std::erase_if(falls, [](const auto& fall) { return fall.first <= 0; });
  std::ranges::sort(falls, std::greater());
  double total = 0;
  for (const auto& fall : falls) total += fall.first;
  const auto deviation = [&](int feature) { return (cell(feature) - good.offset(feature)) / good.scale(feature); };
  for (const auto& [fall, family] : first_few(falls, kShown)) {
    const int feature = std::ranges::max(families[family], {}, [&](int each) { return std::abs(deviation(each)); });
    finding.features.push_back({features.names[feature], features.meanings[feature], deviation(feature), fall / total});
  }
}

}  // namespace

void find_defects(const cv::Mat& frame, const Surface& surface, const Panel& panel, Evidence& evidence) {
  const cv::Mat1f scores = score_cells(surface, panel);
  evidence.cell_scores = scores;
  evidence.heat_area = in_pixels({{}, scores.size()}, surface);

  const GroupedCells grouped = group_cells(scores);
  evidence.rest_score = grouped.rest.score;
  evidence.findings.resize(grouped.groups.size());
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, grouped.groups.size() + 1, 4),
                    [&](const tbb::blocked_range<std::size_t>& some) {
                      std::vector<Ballot> ballots(panel.voters.begin(), panel.voters.end());
                      for (std::size_t k = some.begin(); k < some.end(); ++k) {
                        if (k == grouped.groups.size()) {
                          evidence.rest_shares = class_shares(grouped.rest, surface, panel, ballots);
                          continue;
                        }
                        evidence.findings[k] = locate(grouped.groups[k], frame, surface, evidence);
                        evidence.findings[k].shares = class_shares(grouped.groups[k], surface, panel, ballots);
                      }
                    });
}

void account_for_findings(const Surface& surface, const FeatureSet& features, const Classifier& classifier,
                          Evidence& evidence) {
  // An account costs as much as scoring a few hundred cells, so a small frame gets few.
  const std::size_t most = std::min<std::size_t>(evidence.findings.size(), 2 + surface.inside().total() / 4096);
  if (most == 0) return;
  const std::vector<std::vector<int>> families = feature_families(features);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, most, 4), [&](const tbb::blocked_range<std::size_t>& some) {
    std::vector<Ballot> ballots(classifier.voters.begin(), classifier.voters.end());
    for (Finding& finding : std::span(evidence.findings).subspan(some.begin(), some.size())) {
      const cv::Point cell(finding.peak.x / surface.cell_size().width, finding.peak.y / surface.cell_size().height);
      account_for(surface.describe({&cell, 1}), features, classifier, families, ballots, finding);
    }
  });
}

}  // namespace kilnsight
