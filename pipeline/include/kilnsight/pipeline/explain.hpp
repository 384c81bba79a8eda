#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "kilnsight/pipeline/inspector.hpp"

// A record holds everything that decided it, so it is explained without its images.
namespace kilnsight {

/// Why the part took its route, in a sentence or two.
std::string explain_route(const Inspector& inspector, const Record& record);

/// The same, followed by the rules that fired and by what sets each of the strongest regions apart. Several lines.
std::string explain_in_words(const Inspector& inspector, const Record& record);

/// The explanation for a page. Every string but `picture`, a data: URI, is plain text that the page must escape.
///
///     {"summary": "...",
///      "rules": [{"text", "conclusion", "strength", "region", "reasons": ["..."], "grade"}],
///      "measures": ["..."], "face": {"number", "picture"} or null,
///      "regions": [{"region", "class", "membership", "tolerated", "summary",
///                   "prototypes": [{"class", "membership", "file", "drawn", "picture"}],
///                   "features": [{"name", "meaning", "deviation", "share"}]}]}
///
/// `region` is an index into Record::regions; only the strongest few regions are explained.
nlohmann::ordered_json explanation_json(const Inspector& inspector, const Record& record);

/// The explanation as one BGR picture, with the part's images read again. Its font has only ASCII letters.
cv::Mat explanation_picture(const Inspector& inspector, const InspectedPart& inspected);

/// A model's prototypes, the rules that they amount to, and its best features. Several lines.
std::string model_in_words(const Model& model);

}  // namespace kilnsight
