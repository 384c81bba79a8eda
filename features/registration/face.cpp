#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "kilnsight/features/large_matrix.hpp"
#include "kilnsight/features/print.hpp"
#include "registration/corners.hpp"

namespace kilnsight::features {
namespace {

// In each of a grid of zones, the place with the most edges. A lone logo is then sure to get one.
std::vector<cv::Point2f> find_landmarks(const cv::Mat1b& luma, const Corners& corners) {
  constexpr int kZones = 5;
  constexpr int kSearchedSide = 500;
  const int reduction = cv::divUp(std::max(luma.cols, luma.rows), kSearchedSide);
  cv::Mat small;
  cv::resize(luma, small, {cv::divUp(luma.cols, reduction), cv::divUp(luma.rows, reduction)}, 0, 0, cv::INTER_AREA);
  cv::Mat1f across;
  cv::Mat1f down;
  cv::Sobel(small, across, CV_32F, 1, 0);
  cv::Sobel(small, down, CV_32F, 0, 1);
  cv::Mat1f edges;
  cv::blur(across.mul(across) + down.mul(down), edges, cv::Size(1, 1) * std::max(3, 15 / reduction));

  const auto bound = [&](int column, int row) {
    return cv::Point(point_between(corners, 0.04F + 0.92F * column / kZones, 0.04F + 0.92F * row / kZones) / reduction);
  };
  std::vector<cv::Point2f> landmarks;
  for (int row = 0; row < kZones; ++row) {
    for (int column = 0; column < kZones; ++column) {
      const cv::Rect zone = cv::Rect(bound(column, row), bound(column + 1, row + 1)) & cv::Rect({}, edges.size());
      if (zone.empty()) continue;
      cv::Point best;
      cv::minMaxLoc(edges(zone), nullptr, nullptr, nullptr, &best);
      landmarks.push_back((cv::Point2f(zone.tl() + best) + cv::Point2f(0.5F, 0.5F)) * reduction);
    }
  }
  return landmarks;
}

}  // namespace

Face::Face(const cv::Mat1b& planes, const Corners& corners, const std::vector<cv::Point2f>& shown) : corners_(corners) {
  const cv::Size size(planes.cols, planes.rows / 3 * 2);
  const cv::Rect2f near(cv::Point2f(-size.width, -size.height), cv::Size2f(size * 3));
  const auto is_near = [&](cv::Point2f corner) { return near.contains(corner); };
  if (planes.rows % 3 != 0 || size.width % 2 != 0 || std::min(size.width, size.height) < 8 ||
      size_between(corners).area() < 16 || !std::ranges::all_of(corners, is_near) ||
      !std::ranges::all_of(shown, is_near)) {
    throw std::invalid_argument("a face's picture does not fit its corners");
  }
  luma_ = planes.rowRange(0, size.height);
  chroma_ = large_matrix(size / 2, CV_8UC2);

  cv::merge(
      std::vector<cv::Mat>{planes({{0, size.height}, size / 2}), planes({{size.width / 2, size.height}, size / 2})},
      chroma_);
  landmarks_ = find_landmarks(luma_, corners_);

  Outline hull{.corners = shown, .on_background = true};
  shown_in_rows_ = part_spans(hull, size);
  for (cv::Point2f& corner : hull.corners) std::swap(corner.x, corner.y);
  shown_in_columns_ = part_spans(hull, {size.height, size.width});
  const cv::Rect most({}, size - cv::Size(3, 3));
  roughness_ = static_cast<float>(cv::norm(luma_(most), luma_(most + cv::Point(3, 3)), cv::NORM_L1) / most.area());
}

cv::Rect2f Face::shown_near(cv::Point2f point) const {
  // The outermost lines of a bowed tile hold only the middle of its side.
  const auto span_at = [](const std::vector<cv::Range>& spans, float place) {
    const auto count = static_cast<float>(spans.size());
    return spans[static_cast<std::size_t>(std::max(0.08F * count, std::min(0.92F * count, place)))];
  };
  const cv::Range across = span_at(shown_in_rows_, point.y);
  const cv::Range down = span_at(shown_in_columns_, point.x);
  return cv::Rect(across.start, down.start, across.size(), down.size());
}

cv::Vec3f Face::colour_at(cv::Point2f point) const {
  const cv::Point at(std::clamp(cvFloor(point.x), 0, luma_.cols - 1), std::clamp(cvFloor(point.y), 0, luma_.rows - 1));
  const cv::Vec2b chroma = chroma_(at.y / 2, at.x / 2);
  cv::Vec3f from_luma(2.0F * (chroma[0] - 128), 0, 2.0F * (chroma[1] - 128));
  from_luma[1] = -luma_of(from_luma) / kLumaWeights(1);
  return (from_luma + cv::Vec3f::all(luma_(at))) / 255;
}

cv::Mat Face::picture(int turn, int longest_side) const {
  const cv::Size2f size = size_between(corners_);
  const float scale = std::min(1.0F, 3 * longest_side / std::max(size.width, size.height));
  cv::Mat3b sampled(cvCeil(size.height * scale), cvCeil(size.width * scale));
  for (int y = 0; y < sampled.rows; ++y) {
    for (int x = 0; x < sampled.cols; ++x)
      sampled(y, x) = 255 * colour_at(point_between(corners_, (x + 0.5F) / sampled.cols, (y + 0.5F) / sampled.rows));
  }
  const double rest = std::min(1.0, 1.0 * longest_side / std::max(sampled.cols, sampled.rows));
  cv::resize(sampled, sampled, {cvCeil(sampled.cols * rest), cvCeil(sampled.rows * rest)}, 0, 0, cv::INTER_AREA);
  return turned_to(sampled, (4 - turn) % 4);
}

}  // namespace kilnsight::features
