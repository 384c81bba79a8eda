#pragma once

#include <span>
#include <string>
#include <vector>

#include "kilnsight/pipeline/record.hpp"

// What the words, the pages and the picture of an explanation have in common.
namespace kilnsight {

/// The regions that are explained in full, as indices: those that a rule stops, then the strongest, and last
/// the tolerated.
std::vector<std::size_t> explained_regions(const Record& record);
std::span<const PrototypeMatch> explained_prototypes(const Region& region);
std::span<const FeatureWeight> explained_features(const Region& region);

/// The region's place and measurements, as a sentence.
std::string region_in_words(const Record& record, const Region& region);

/// Such as "6.2 standard deviations above good surface".
std::string deviation_in_words(const FeatureWeight& feature);

/// The first few rules that fired, the strictest first, each with its strength and its reasons.
std::vector<std::string> rules_in_words(const Record& record);

/// "region 2", or "the part".
std::string subject_in_words(const FiredRule& rule);
std::string rule_in_words(const FiredRule& rule);

/// A sentence on the part's size and one on its colour, where they were measured.
std::vector<std::string> measures_in_words(const Record& record);

}  // namespace kilnsight
