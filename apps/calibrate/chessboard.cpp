#include "calibrate/chessboard.hpp"

#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace kilnsight::calibrate {
namespace {

// With fewer, the optical axis cannot be told from the tilt of the board.
constexpr std::size_t kViewsForWholeModel = 3;

// The board may lie any way up, but a part's top side must stay its top.
void turn_like_the_frame(features::CameraGeometry& geometry, cv::Size frame) {
  const cv::Point2d centre = cv::Point2d(frame.width, frame.height) / 2;
  const cv::Point2d origin = geometry.on_plane(centre);
  const cv::Point2d across = geometry.on_plane(centre + cv::Point2d(1, 0)) - origin;
  const cv::Point2d down = geometry.on_plane(centre + cv::Point2d(0, 1)) - origin;
  const cv::Point2d x = across / cv::norm(across);
  const cv::Point2d y = cv::Point2d(-x.y, x.x) * (across.cross(down) > 0 ? 1 : -1);
  geometry.homography = cv::Matx33d(x.x, x.y, -x.dot(origin), y.x, y.y, -y.dot(origin), 0, 0, 1) * geometry.homography;
}

}  // namespace

BoardView find_board(const cv::Mat& frame, cv::Size corners) {
  // The search is slow and no surer in a larger picture.
  constexpr double kSearchedSide = 1600;
  cv::Mat grey = frame;
  if (frame.channels() == 3) cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
  cv::Mat levels;
  cv::normalize(grey, levels, 0, 255, cv::NORM_MINMAX, CV_8U);
  const double scale = std::min(1.0, kSearchedSide / std::max(frame.cols, frame.rows));
  cv::Mat small;
  cv::resize(levels, small, {}, scale, scale, cv::INTER_AREA);
  BoardView view;
  if (!cv::findChessboardCorners(small, corners, view,
                                 cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK))
    return {};

  for (cv::Point2f& corner : view) corner = (corner + cv::Point2f(0.5F, 0.5F)) / scale - cv::Point2f(0.5F, 0.5F);
  const double square = std::min(cv::norm(view[1] - view[0]), cv::norm(view[corners.width] - view[0]));
  cv::cornerSubPix(levels, view, cv::Size(1, 1) * std::clamp(cvRound(square / 4), 2, 30), {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 0.001});
  return view;
}

GeometryFit fit_geometry(std::span<const BoardView> views, const Chessboard& board, cv::Size frame) {
  std::vector<cv::Point3f> in_space;
  std::vector<cv::Point2f> on_board;
  for (int k = 0; k < board.corners.area(); ++k) {
    const auto [row, column] = std::div(k, board.corners.width);
    in_space.emplace_back(on_board.emplace_back(column * board.square_mm, row * board.square_mm));
  }
  // Boards that all lie flat do not show the focal length. Any will then do, so the fit starts from a usual one.
  const double focal_length = std::max(frame.width, frame.height);
  cv::Mat camera_matrix(
      cv::Matx33d(focal_length, 0, (frame.width - 1) / 2.0, 0, focal_length, (frame.height - 1) / 2.0, 0, 0, 1));
  cv::Mat distortion = cv::Mat::zeros(5, 1, CV_64F);
  const int held = views.size() < kViewsForWholeModel ? cv::CALIB_FIX_PRINCIPAL_POINT | cv::CALIB_ZERO_TANGENT_DIST : 0;
  GeometryFit fit;
  // The third radial term fits the corners no better, and runs wild beyond them.
  fit.error = cv::calibrateCamera(std::vector(views.size(), in_space), std::vector(views.begin(), views.end()), frame,
                                  camera_matrix, distortion, cv::noArray(), cv::noArray(),
                                  cv::CALIB_USE_INTRINSIC_GUESS | cv::CALIB_FIX_ASPECT_RATIO | cv::CALIB_FIX_K3 | held);
  fit.geometry = {camera_matrix, distortion};

  std::vector<cv::Point2d> ideal;
  for (const cv::Point2f corner : views.front()) ideal.push_back(fit.geometry.on_plane(corner));
  const cv::Mat homography = cv::findHomography(ideal, on_board);
  if (homography.empty()) return {.error = HUGE_VAL};
  fit.geometry.homography = homography;
  turn_like_the_frame(fit.geometry, frame);

  BoardView all;
  for (const BoardView& view : views) all.insert(all.end(), view.begin(), view.end());
  BoardView hull;
  cv::convexHull(all, hull);
  fit.coverage = cv::contourArea(hull) / frame.area();
  return fit;
}

}  // namespace kilnsight::calibrate
