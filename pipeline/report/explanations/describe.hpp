#pragma once

#include <string>
#include <vector>

#include "model/model_data.hpp"

namespace kilnsight {

/// A prototype in words.
struct ExtractedRule {
  /// Index into Model::prototypes().
  int prototype = 0;
  /// "IF ridge_2 is very_high AND streak is not low THEN crack", with terms set at percentiles of the specimens.
  std::string text;
  /// Specimens that meet the rule by a half or more, and the share of them that the classifier gives its conclusion.
  int covered = 0;
  double agreement = 0;
};

struct RankedFeature {
  std::string name;
  std::string meaning;
  /// By the index of fuzziness: 0 where the classes coincide on this feature, 1 where it parts them all.
  double score = 0;
};

struct ModelDescription {
  /// One for each prototype that is nearest to some specimen, in their order.
  std::vector<ExtractedRule> rules;
  /// The share of specimens for which the fused rules conclude what the classifier does.
  double agreement = 0;
  /// The best first; none if the specimens are all of one class.
  std::vector<RankedFeature> features;
};

/// Empty if there are no specimens.
ModelDescription describe(const Specimens& specimens, const std::vector<features::Feature>& features,
                          const std::vector<std::string>& classes);

/// What the words and the page about a model both show: its best features, and each rule once, since neighbouring
/// prototypes often come to the same words.
ModelDescription short_description(const Model& model);

/// How many prototypes each class has.
std::string classes_in_words(const Model& model);

/// How far the extracted rules can be trusted.
std::string rules_caveat(const ModelDescription& description);

}  // namespace kilnsight
