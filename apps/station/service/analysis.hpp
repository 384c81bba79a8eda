#pragma once

#include "station/part.hpp"

namespace kilnsight::station {

/// An arrival with what was found in it.
struct Analysed {
  Arrival arrival;
  Setup setup;
  Fingerprint content = 0;
  std::vector<Evidence> pages;
};

/// Fills in the part's id, the fingerprint and the evidence. This is the slow step, and any thread may take it.
void analyse(Analysed& image);

/// An image file that decodes to the same frame as these pixels do. Empty if they are of a kind that is not inspected.
std::string lossless_file(const cv::Mat& pixels, std::string (*encode)(const cv::Mat&));

}  // namespace kilnsight::station
