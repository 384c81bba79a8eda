#include "kilnsight/features/outline.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "kilnsight/features/pixels.hpp"
#include "part/median.hpp"
#include "part/rails.hpp"
#include "part/rectangle.hpp"

namespace kilnsight::features {
namespace {

constexpr int kSilhouetteSide = 256;
constexpr int kProbes = 400;
constexpr float kLeastContrast = 0.06F;
// Keeps the blurred edge itself out of the part.
constexpr float kOutlineInset = 2;

cv::Vec3f colour_near(const cv::Mat& frame, cv::Point2f point) {
  return colour_at(frame, std::clamp(cvFloor(point.x), 0, frame.cols - 1),
                   std::clamp(cvFloor(point.y), 0, frame.rows - 1));
}

// Tells part from background by the distance from the colour of the frame's border, and from that of any rails.
class Silhouette {
 public:
  explicit Silhouette(const cv::Mat& frame)
      : frame_(frame), spacing_(cv::divUp(std::max(frame.cols, frame.rows), kSilhouetteSide)) {
    const cv::Size size(cv::divUp(frame.cols, spacing_), cv::divUp(frame.rows, spacing_));
    for (int y = 0; y < size.height; ++y) {
      const bool whole_row = y == 0 || y == size.height - 1;
      for (int x = 0; x < size.width; x += whole_row ? 1 : std::max(1, size.width - 1)) border_.emplace_back(x, y);
    }
    cv::Mat3f thumbnail(size);
    for (int y = 0; y < size.height; ++y) {
      const int row = std::min(y * spacing_ + spacing_ / 2, frame.rows - 1);
      for (int x = 0; x < size.width; ++x) {
        const int column = std::min(x * spacing_ + spacing_ / 2, frame.cols - 1);
        prefetch_pixel(frame, column, row + spacing_);
        thumbnail(y, x) = colour_at(frame, column, row);
      }
    }
    for (int channel = 0; channel < 3; ++channel) {
      std::vector<float> values;
      values.reserve(border_.size());
      for (const cv::Point point : border_) values.push_back(thumbnail(point)[channel]);
      background_[channel] = median_of(values);
    }
    rails_ = find_rails(thumbnail, background_, std::max(kLeastContrast, border_noise()));

    cv::Mat1b distances(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        distances(y, x) = cv::saturate_cast<std::uint8_t>(255 * distance({x, y}, thumbnail(y, x)));
    }
    threshold_ = static_cast<float>(cv::threshold(distances, mask_, 0, 255, cv::THRESH_OTSU) + 0.5) / 255;
    const double part = cv::mean(distances, mask_)[0] / 255;
    contrast_ = static_cast<float>(part - cv::mean(distances, ~mask_)[0] / 255);
    threshold_ = std::max(threshold_, static_cast<float>(part) / 2);
    cv::morphologyEx(mask_, mask_, cv::MORPH_OPEN, cv::Mat());
    for (const Rail& rail : rails_) rail.bridge(mask_);
    cv::findContours(mask_, shapes_, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  }

  // The largest shape, if it is solid, stands out, and leaves most of the border to the background.
  std::vector<cv::Point> hull() const {
    if (shapes_.empty() || contrast_ < kLeastContrast || border_share() > 0.45) return {};
    const auto& largest =
        *std::ranges::max_element(shapes_, {}, [](const auto& shape) { return cv::contourArea(shape); });
    std::vector<cv::Point> hull;
    cv::convexHull(largest, hull);
    const double area = cv::contourArea(largest);
    const bool solid = area > 0.8 * cv::contourArea(hull) && area > 0.05 * static_cast<double>(mask_.total());
    return solid ? hull : std::vector<cv::Point>();
  }

  // In pixels. A shape that reaches the frame's border is a rail, or the next part on the belt.
  double largest_piece_outside(const Points& outline) const {
    const cv::Rect within(1, 1, mask_.cols - 2, mask_.rows - 2);
    double largest = 0;
    for (const std::vector<cv::Point>& shape : shapes_) {
      const cv::Rect box = cv::boundingRect(shape);
      const bool outside = cv::pointPolygonTest(outline, in_frame((box.tl() + box.br()) / 2), false) < 0;
      if (outside && (box & within) == box) largest = std::max(largest, cv::contourArea(shape));
    }
    return largest * spacing_ * spacing_;
  }

  // Far enough out to miss a blurred edge, and by enough to miss the background's own texture and shading.
  double share_unlike_background(const Points& outline) const {
    const float least = std::max({kLeastContrast, 0.2F * contrast_, border_noise()});
    const double radius = 6 + 0.01 * std::sqrt(cv::contourArea(outline));
    const auto unlike = std::ranges::count_if(probes_around(outline, kProbes), [&](const EdgeProbe& probe) {
      return distance(probe.point + probe.outwards * radius) > least;
    });
    return static_cast<double>(unlike) / kProbes;
  }

  double relative_contrast() const { return contrast_ / (contrast_ + luma_of(background_)); }

  // With a hull, only its own share counts: the next part on the belt may show too.
  double border_share(const Points& hull = {}) const {
    const auto touching = std::ranges::count_if(border_, [&](cv::Point point) {
      if (mask_(point) == 0 || (!hull.empty() && cv::pointPolygonTest(hull, in_frame(point), true) < -spacing_))
        return false;
      // The thumbnail's border lies a little inside the frame's own.
      cv::Point2f outermost = in_frame(point);
      if (point.x == 0 || point.x == mask_.cols - 1) outermost.x = point.x == 0 ? 0 : frame_.cols;
      if (point.y == 0 || point.y == mask_.rows - 1) outermost.y = point.y == 0 ? 0 : frame_.rows;
      return distance(outermost) > threshold_;
    });
    return static_cast<double>(touching) / static_cast<double>(border_.size());
  }

  // The edge near a point of the hull, at full resolution; nothing where it is soft, as a shadow is, or missing.
  std::optional<cv::Point2f> edge_near(cv::Point2f point, cv::Point2f outwards) const {
    const float radius = 2.0F * spacing_ + 4;
    for (int step = 0; step < 2 * radius; ++step) {
      const cv::Point2f at = point + outwards * (radius - step);
      if (distance(at) <= threshold_ || distance(at - 3 * outwards) <= threshold_) continue;
      const float span = std::max(3.0F, spacing_ / 2.0F);
      const bool beyond_frame = !cv::Rect2f({}, cv::Size2f(frame_.size())).contains(at + span * outwards);
      if (beyond_frame || distance(at - span * outwards) - distance(at + span * outwards) > 0.4F * contrast_) {
        return at - kOutlineInset * outwards;
      }
    }
    return std::nullopt;
  }

  cv::Point2f in_frame(cv::Point point) const { return (cv::Point2f(point) + cv::Point2f(0.5F, 0.5F)) * spacing_; }

 private:
  // `point` is in the thumbnail.
  float distance(cv::Point point, const cv::Vec3f& colour) const {
    float least = colour_distance(colour, background_);
    for (const Rail& rail : rails_) least = std::min(least, rail.distance(point, colour));
    return least;
  }

  float distance(cv::Point2f point) const {
    return distance({cvFloor(point.x / spacing_), cvFloor(point.y / spacing_)}, colour_near(frame_, point));
  }

  // What the background's own texture hardly ever exceeds.
  float border_noise() const {
    std::vector<float> noise;
    noise.reserve(border_.size());
    for (const cv::Point point : border_) noise.push_back(distance(in_frame(point)));
    return 5 * median_of(noise);
  }

  const cv::Mat& frame_;
  int spacing_;
  std::vector<cv::Point> border_;
  cv::Vec3f background_;
  std::vector<Rail> rails_;
  float threshold_ = 0;
  float contrast_ = 0;
  cv::Mat1b mask_;
  std::vector<std::vector<cv::Point>> shapes_;
};

}  // namespace

Outline Outline::moved(float scale, cv::Point2f shift) const {
  Outline outline = *this;
  for (cv::Point2f& corner : outline.corners) corner = corner * scale + shift;
  outline.pose = {pose.center * scale + shift, pose.size * scale, pose.angle};
  return outline;
}

Outline whole_frame(cv::Size frame) {
  const cv::Point2f far(cv::Point(frame.width, frame.height));
  return {.corners = {{0, 0}, {far.x, 0}, far, {0, far.y}}, .pose = {far / 2, frame, 0}};
}

Outline find_outline(const cv::Mat& frame) {
  const Silhouette silhouette(frame);
  Points hull;
  for (const cv::Point point : silhouette.hull()) hull.push_back(silhouette.in_frame(point));
  if (hull.size() < 3) return whole_frame(frame.size());

  Points edge;
  for (const auto& [point, outwards] : probes_around(hull, kProbes)) {
    if (const auto found = silhouette.edge_near(point, outwards)) edge.push_back(*found);
  }
  if (edge.size() < kProbes * 2 / 3) return whole_frame(frame.size());

  const cv::RotatedRect box = cv::minAreaRect(hull);
  const auto sides = cv::contourArea(hull) > 0.88 * box.size.area() ? fit_sides(edge, box, 1.5) : std::nullopt;
  Outline outline{.on_background = true,
                  .cut = silhouette.border_share(hull) > 0.01,
                  .rectangular = sides.has_value(),
                  .contrast = silhouette.relative_contrast()};
  cv::convexHull(sides ? outline_of(*sides) : edge, outline.corners);
  outline.pose = upright_box(outline.corners);
  // The edge lies half a probe's step beyond the first point inside it.
  outline.pose.size += cv::Size2f(1, 1) * (2 * kOutlineInset + 1);
  outline.surround = silhouette.share_unlike_background(outline.corners);
  outline.other_piece =
      silhouette.largest_piece_outside(outline.corners) / std::max(1.0, cv::contourArea(outline.corners));
  return outline;
}

}  // namespace kilnsight::features
