#include "detect/attribution.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "base/first_few.hpp"

namespace kilnsight {
namespace {

std::vector<PrototypeMatch> nearest_prototypes(std::span<const Predictor> predictors) {
  constexpr std::size_t kShown = 3;
  std::vector<PrototypeMatch> matches;
  for (const Predictor& predictor : predictors) {
    const auto degrees = predictor.memberships(0);
    for (Eigen::Index j = 0; j + 1 < degrees.size(); ++j)
      matches.push_back({static_cast<int>(matches.size()), degrees(j)});
  }
  std::vector<PrototypeMatch> nearest(std::min(matches.size(), kShown));
  std::ranges::partial_sort_copy(matches, nearest, std::greater(), &PrototypeMatch::membership,
                                 &PrototypeMatch::membership);
  return nearest;
}

// A fuzzified feature takes three columns.
std::vector<std::vector<int>> fuzzified_columns(std::span<const std::vector<int>> families) {
  std::vector<std::vector<int>> groups;
  for (const std::vector<int>& family : families) {
    std::vector<int>& group = groups.emplace_back();
    for (const int feature : family) group.insert(group.end(), {3 * feature, 3 * feature + 1, 3 * feature + 2});
  }
  return groups;
}

// A family's weight is how far the score falls when its features alone are given good surface's values.
void explain_cell(const fuzzy::FloatVector& cell, const Detector& detector, std::span<Predictor> predictors,
                  Finding& finding) {
  constexpr std::size_t kShown = 5;
  const Classifier& classifier = detector.classifier;
  const std::vector<features::Feature>& features = detector.descriptor->features;
  const fuzzy::Normaliser& good = classifier.good_surface;
  const std::vector<std::vector<int>>& families = detector.descriptor->families;
  const fuzzy::FloatVector prepared = classifier.preprocessing.apply(cell);
  const fuzzy::FloatVector ordinary = classifier.preprocessing.apply(good.offset.cast<float>());
  const auto fuzzified =
      classifier.preprocessing.fuzzified ? fuzzified_columns(families) : std::vector<std::vector<int>>();
  std::vector<std::pair<double, int>> falls(families.size());
  for (Predictor& predictor : predictors) {
    predictor.predict_mixtures(prepared, ordinary, fuzzified.empty() ? families : fuzzified);
    for (int family = 0; family < std::ssize(families); ++family) {
      falls[family] = {falls[family].first + predictor.score(0) - predictor.score(family + 1), family};
    }
  }
  finding.prototypes = nearest_prototypes(predictors);

  std::erase_if(falls, [](const auto& fall) { return fall.first <= 0; });
  std::ranges::sort(falls, std::greater());
  double total = 0;
  for (const auto& fall : falls) total += fall.first;
  const auto deviation = [&](int feature) { return (cell(feature) - good.offset(feature)) / good.scale(feature); };
  for (const auto& [fall, family] : first_few(falls, kShown)) {
    const int feature = std::ranges::max(families[family], {}, [&](int each) { return std::abs(deviation(each)); });
    finding.features.push_back({features[feature].name, features[feature].meaning, deviation(feature), fall / total});
  }
}

}  // namespace

void explain_findings(const Detector& detector, const features::FeatureMap& map, int first_prototype,
                      std::span<Finding> findings) {
  // An explanation costs as much as scoring a hundred cells, so a small frame gets few.
  const std::size_t most = std::min<std::size_t>(findings.size(), 2 + map.inside.total() / 4096);
  if (most == 0) return;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, most, 4), [&](const tbb::blocked_range<std::size_t>& some) {
    std::vector<Predictor> predictors = make_predictors(detector.classifier);
    for (Finding& finding : findings.subspan(some.begin(), some.size())) {
      const cv::Size size = map.cell_size * detector.descriptor->reduction;
      const cv::Point cell(finding.peak.x / size.width, finding.peak.y / size.height);
      explain_cell(describe_cells(*detector.descriptor, map, {&cell, 1}), detector, predictors, finding);
      for (PrototypeMatch& match : finding.prototypes) match.prototype += first_prototype;
      if (detector.descriptor->reduction == 1) continue;
      for (FeatureWeight& feature : finding.features)
        feature.meaning += fmt::format(", at 1/{} of the resolution", detector.descriptor->reduction);
    }
  });
}

}  // namespace kilnsight
