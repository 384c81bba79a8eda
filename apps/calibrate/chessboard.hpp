#pragma once

#include <span>
#include <vector>

#include "kilnsight/features/camera.hpp"

namespace kilnsight::calibrate {

struct Chessboard {
  /// Where four squares meet, along a row and down a column.
  cv::Size corners;
  double square_mm = 0;
};

/// A board's corners in one photograph, row by row.
using BoardView = std::vector<cv::Point2f>;

/// Empty unless the frame shows all of them.
BoardView find_board(const cv::Mat& frame, cv::Size corners);

struct GeometryFit {
  features::CameraGeometry geometry;
  /// How far the corners are from where the lens's model puts them, as a root mean square in pixels.
  double error = 0;
  /// The share of the frame that the boards reach. The distortion beyond is a guess.
  double coverage = 0;
};

/// The first view lies where the faces of the parts do, and sets the perspective and the millimetres. All of them set
/// the distortion.
GeometryFit fit_geometry(std::span<const BoardView> views, const Chessboard& board, cv::Size frame);

}  // namespace kilnsight::calibrate
