#pragma once

#include "detect/detector.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

struct Search {
  /// Asks only the members that never saw this fold.
  std::optional<int> held_out_fold;
  /// Whether to say of the strongest findings which prototypes they are nearest, and which features set them apart.
  bool explain = false;
  /// Whether the first detector is to find the extremes of its features, even if it has no prior.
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
  std::vector<float> extremes;
  /// Of the detector's SurfacePrior.
  double prior = 0;

  double score() const { return findings.empty() ? rest_score : std::max(rest_score, findings.front().score); }
  void scale(double gain);
  /// The signature, then the upper extremes: what shades are told apart by.
  std::vector<float> texture() const {
    std::vector<float> values = signature;
    values.insert(values.end(), extremes.begin(), extremes.begin() + std::ssize(extremes) / 2);
    return values;
  }
};

/// One for each detector.
std::vector<Detection> run_detectors(const cv::Mat& frame, const features::Capture& capture,
                                     std::span<const Detector> detectors, const Search& search);

/// Puts the detections on one scale, as the evidence's findings, rest and cell scores. Any of them can stop a part, and
/// findings that overlap are one defect.
void merge_detections(std::vector<Detection> detections, std::span<const Detector> detectors, Evidence& evidence);

}  // namespace kilnsight
