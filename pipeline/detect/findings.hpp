#pragma once

#include "detect/detector.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

struct Search {
  /// Asks only the members that never saw this fold.
  std::optional<int> held_out_fold;
  /// Whether to say of the strongest findings which prototypes they are nearest, and which features set them apart.
  bool explain = false;
  /// Whether the first detector is to sum up the texture as a whole, by which shades are told apart.
  bool sum_up = false;
};

/// What one detector saw, on its own scale of scores and in the frame's own pixels.
struct Detection {
  /// Strongest first.
  std::vector<Finding> findings;
  double rest_score = 0;
  std::vector<double> rest_shares;
  cv::Mat1f cell_scores;
  cv::Size cell_size;
  std::vector<float> signature;
  std::vector<float> texture;

  double score() const { return findings.empty() ? rest_score : std::max(rest_score, findings.front().score); }
};

/// One for each detector.
std::vector<Detection> run_detectors(const cv::Mat& frame, const features::Capture& capture,
                                     std::span<const Detector> detectors, const Search& search);

/// Puts the detections on one scale, as the evidence's findings, rest and cell scores. Any of them can stop a part, and
/// findings that overlap are one defect.
void merge_detections(std::vector<Detection> detections, std::span<const Detector> detectors, Evidence& evidence);

}  // namespace kilnsight
