#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

// Whether every pixel of a frame came from the camera's last exposure. A lost packet leaves rows that are blank, or
// that hold whatever was in the buffer; in a frame that was turned afterwards, these are columns.
namespace kilnsight::features {

/// Some consecutive rows or columns.
struct LineRun {
  bool columns = false;
  cv::Range lines;
};

/// Hashes of a frame's narrow strips. Sensor noise never comes twice, so equal strips are one exposure.
struct FrameDigest {
  cv::Size size;
  /// Strips of rows, then strips of columns.
  std::vector<std::uint64_t> strips;
};

struct FrameIntegrity {
  /// Lines of one value that begin more abruptly than a lens allows. Clipped background is not among them.
  std::optional<LineRun> blank;
  /// Lines that equal others of the frame to the last bit, as a print that repeats never does.
  std::optional<LineRun> repeated;
  FrameDigest digest;
};

/// The digest covers only the lines that cross `part`, since a background may be the same in every frame.
FrameIntegrity check_integrity(const cv::Mat& frame, cv::Rect part);

/// What a frame has in common with another.
struct StaleLines {
  /// From the first line in common to the last.
  LineRun run;
  /// Whether that is most of the frame, as when a frozen camera only stamps a new counter on it.
  bool most = false;
};

std::optional<StaleLines> stale_lines(const FrameDigest& frame, const FrameDigest& earlier);

}  // namespace kilnsight::features
