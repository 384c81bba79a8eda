#include "kilnsight/features/size.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "part/median.hpp"
#include "part/rectangle.hpp"

namespace kilnsight::features {
namespace {

constexpr int kGaugingProbes = 600;
// In pixels: an edge point that lies this far from its side counts half.
constexpr double kEdgeScatter = 0.4;
constexpr double kSquareWithin = 1.02;

struct EdgePoint {
  cv::Point2f place;
  float step = 0;
};

// The colours along a row or a column of pixels that crosses the outline, from the inside out.
class EdgeProfile {
 public:
  EdgeProfile(const cv::Mat& frame, const EdgeProbe& probe, int inside, int outside) {
    const auto [x, y] = probe.outwards;
    way_ = std::abs(x) > std::abs(y) ? cv::Point(x > 0 ? 1 : -1, 0) : cv::Point(0, y > 0 ? 1 : -1);
    first_ = cv::Point(cvFloor(probe.point.x), cvFloor(probe.point.y)) - inside * way_;
    colours_.resize(inside + outside + 1);
    for (cv::Point at = first_; cv::Vec3f & colour : colours_) {
      colour = colour_at(frame, std::clamp(at.x, 0, frame.cols - 1), std::clamp(at.y, 0, frame.rows - 1));
      at += way_;
    }
  }

  cv::Vec3f contrast() const { return colours_.front() - colours_.back(); }

  // The centroid of the gradient around its outermost strong peak, since a printed border may be stronger still.
  EdgePoint edge(const cv::Vec3f& towards_part) const {
    std::vector<float> falls(colours_.size() - 1);
    for (std::size_t k = 0; k < falls.size(); ++k) falls[k] = towards_part.dot(colours_[k] - colours_[k + 1]);
    const float strongest = std::ranges::max(falls);
    if (strongest <= 0) return {};
    int peak = static_cast<int>(falls.size()) - 1;
    while (falls[peak] < strongest / 2 || (peak > 0 && falls[peak - 1] > falls[peak])) --peak;

    // The foot of the peak is left out: there the print and the background's own texture count as much as the edge.
    const float foot = 0.4F * falls[peak];
    float step = 0;
    float moment = 0;
    int k = peak;
    while (k > 0 && falls[k - 1] > foot) --k;
    for (; k < std::ssize(falls) && falls[k] > foot; ++k) {
      step += falls[k] - foot;
      moment += (falls[k] - foot) * (k + 0.5F);
    }
    return {cv::Point2f(first_) + cv::Point2f(0.5F, 0.5F) + cv::Point2f(way_) * (moment / step), step};
  }

 private:
  cv::Point first_;
  cv::Point way_;
  std::vector<cv::Vec3f> colours_;
};

Points find_edge(const cv::Mat& frame, const Capture& capture) {
  const Outline& outline = capture.outline;
  const int blur = cvCeil(std::min(capture.exposure.edge_width, 20.0));
  // The outline is convex, so it bridges a hollow side.
  const int inside = blur + cvCeil(0.01 * std::max(outline.pose.size.width, outline.pose.size.height));
  std::vector<EdgeProfile> profiles;
  cv::Vec3f towards_part;
  for (const EdgeProbe& probe : probes_around(outline.corners, kGaugingProbes))
    towards_part += profiles.emplace_back(frame, probe, inside, 5 + blur).contrast();

  std::vector<EdgePoint> found;
  std::vector<float> steps;
  steps.reserve(profiles.size());
  for (const EdgeProfile& profile : profiles) steps.push_back(found.emplace_back(profile.edge(towards_part)).step);
  const float least = median_of(steps) / 3;
  Points edge;
  for (const auto& [place, step] : found) {
    if (step > least) edge.push_back(place);
  }
  return edge;
}

// A bow of a fraction of a pixel is mostly the pixels' own steps, and would throw the side's ends out.
Side steadied(Side side) {
  const double doubted = side.bow[2] / (1 + std::pow(side.bow[2] / kEdgeScatter, 2));
  side.bow += cv::Vec3d(doubted / 3, 0, -doubted);
  return side;
}

// `inset` is the distance from the corners at which the sides are measured.
PartSize size_of(const Sides& sides, double inset) {
  std::array<std::array<cv::Point2d, 2>, 4> ends;
  PartSize size;
  for (int k = 0; k < 4; ++k) {
    const Side& side = sides.at(k);
    const double margin = std::min(0.5, inset / cv::norm(side.half));
    const double first = side.meeting(sides.at((k + 3) % 4), -1) + margin;
    const double last = side.meeting(sides.at((k + 1) % 4), 1) - margin;
    ends.at(k) = {steadied(side).at(first), steadied(side).at(last)};
    size.straightness.at(k) = side.normal.dot(side.at((first + last) / 2) - (side.at(first) + side.at(last)) / 2);
  }
  const auto heading = [&](int k) {
    const cv::Point2d chord = ends.at(k)[1] - ends.at(k)[0];
    return chord / cv::norm(chord);
  };
  for (int k = 0; k < 4; ++k) {
    size.sides.at(k) = cv::norm(ends.at((k + 1) % 4)[0] - ends.at((k + 3) % 4)[1]);
    size.rectangularity.at(k) = size.sides.at(k) * heading((k + 3) % 4).dot(heading(k));
  }
  return size;
}

// The edge as a camera without distortion would see it from straight above, with pixels of this size.
Points edge_on_plane(const Points& edge, const GaugingOptions& options, double pixel_size) {
  const cv::Point2d shift = cv::Point2d(options.origin) - cv::Point2d(0.5, 0.5);
  Points flat;
  for (const cv::Point2d point : edge) flat.emplace_back(options.camera->on_plane(point + shift) / pixel_size);
  return flat;
}

std::pair<double, double> length_and_width(const std::array<double, 4>& sides) {
  const auto [width, length] = std::minmax({(sides[0] + sides[2]) / 2, (sides[1] + sides[3]) / 2});
  const double mean = (length + width) / 2;
  return length < kSquareWithin * width ? std::pair(mean, mean) : std::pair(length, width);
}

}  // namespace

double PartSize::length() const { return length_and_width(sides).first; }
double PartSize::width() const { return length_and_width(sides).second; }

PartSize PartSize::scaled(double factor) const {
  PartSize size = *this;
  for (std::array<double, 4>* values : {&size.sides, &size.straightness, &size.rectangularity}) {
    for (double& value : *values) value *= factor;
  }
  return size;
}

std::optional<Gauging> gauge_part(const cv::Mat& frame, const Capture& capture, const GaugingOptions& options) {
  const Outline& outline = capture.outline;
  if (!outline.whole() || !outline.rectangular) return std::nullopt;
  const Points edge = find_edge(frame, capture);
  const std::optional<Sides> seen = fit_sides(edge, outline.pose, kEdgeScatter);
  if (!seen) return std::nullopt;
  Gauging gauging;
  for (int k = 0; k < 4; ++k) gauging.corners.at(k) = seen->at(k).at(seen->at(k).meeting(seen->at((k + 3) % 4), -1));

  constexpr double kInsetMm = 5;
  if (options.camera == nullptr) {
    gauging.size =
        size_of(*seen, options.pixel_size_mm ? kInsetMm / *options.pixel_size_mm : outline.pose.size.width / 100);
    return gauging;
  }
  const double pixel_size = options.camera->pixel_size_at(outline.pose.center + cv::Point2f(options.origin));
  const Points flat = edge_on_plane(edge, options, pixel_size);
  const std::optional<Sides> true_sides = fit_sides(flat, upright_box(flat), kEdgeScatter);
  if (!true_sides) return std::nullopt;
  gauging.size = size_of(*true_sides, kInsetMm / pixel_size).scaled(pixel_size);
  return gauging;
}

}  // namespace kilnsight::features
