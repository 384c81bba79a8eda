#pragma once

#include <span>

#include "detect/classifier.hpp"
#include "detect/surface.hpp"

namespace kilnsight {

/// The score of a cell that holds none of the part.
inline constexpr float kOutsideScore = -100;

/// Who scores the cells: all of a classifier, or in training one voter.
struct Panel {
  const Preparation& preparation;
  std::span<const Voter> voters;
  const Screen* screen = nullptr;
};

inline Panel panel_of(const Classifier& classifier, std::span<const Voter> voters) {
  return {classifier.preparation, voters, classifier.screen ? &*classifier.screen : nullptr};
}

/// Each cell's log-odds of being defective.
cv::Mat1f score_cells(const Surface& surface, const Panel& panel);

}  // namespace kilnsight
