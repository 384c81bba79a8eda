#pragma once

#include "detect/cell_scores.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

/// Scores a surface, and fills in the evidence's cell scores, findings and rest.
void find_defects(const cv::Mat& frame, const Surface& surface, const Panel& panel, Evidence& evidence);

/// Says of the strongest findings which prototypes they are nearest, and which features set them apart.
void account_for_findings(const Surface& surface, const FeatureSet& features, const Classifier& classifier,
                          Evidence& evidence);

}  // namespace kilnsight
