#include "report/explanations/describe.hpp"

#include <algorithm>

#include "kilnsight/fuzzy/extraction.hpp"
#include "kilnsight/fuzzy/ranking.hpp"

namespace kilnsight {

ModelDescription describe(const Specimens& specimens, const std::vector<features::Feature>& features,
                          const std::vector<std::string>& classes) {
  if (specimens.features.empty()) return {};
  fuzzy::Matrix samples(specimens.features.rows, specimens.features.cols);
  for (int row = 0; row < samples.rows(); ++row) {
    std::copy_n(specimens.features.ptr<float>(row), samples.cols(), samples.row(row).data());
  }

  std::vector<std::string> names;
  std::ranges::transform(features, std::back_inserter(names), &features::Feature::name);
  const fuzzy::Extraction extraction =
      fuzzy::extract_rules({samples, names, classes, specimens.prototypes, specimens.verdicts});
  ModelDescription description{.agreement = extraction.agreement};
  for (std::size_t index = 0; index < extraction.support.size(); ++index) {
    const fuzzy::RuleSupport& support = extraction.support[index];
    description.rules.push_back(
        {support.centre, to_text(extraction.base.rules[index]), support.covered, support.agreement});
  }

  const bool one_class = std::ranges::adjacent_find(specimens.labels, std::not_equal_to()) == specimens.labels.end();
  if (one_class) return description;
  for (const auto [feature, score] :
       fuzzy::rank_features(samples, specimens.labels, static_cast<int>(classes.size()))) {
    description.features.push_back({features.at(feature).name, features.at(feature).meaning, score});
  }
  return description;
}

}  // namespace kilnsight
