#pragma once

#include <filesystem>
#include <string>

#include "kilnsight/pipeline/evaluation.hpp"
#include "report/pages/gallery.hpp"

namespace kilnsight {

/// A labelled defect that no region touches.
struct MissedMark {
  std::string file;
  std::string class_name;
  cv::Rect box;
  /// A close-up of the box as a data: URI, and the area of the frame that it shows.
  std::string picture;
  cv::Rect area;
};

/// `subject` says what was evaluated.
void write_evaluation_page(const std::filesystem::path& file, const std::string& subject, const Evaluation& evaluation,
                           const Gallery& mistakes, std::span<const MissedMark> missed);

}  // namespace kilnsight
