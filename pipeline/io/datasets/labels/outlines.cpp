#include "io/datasets/labels/outlines.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/text.hpp"

namespace kilnsight {
namespace {

/// Half the width at which LabelMe paints lines and points.
constexpr double kStrokeRadius = 5;

/// Along one side of a line and back along the other.
Corners around_stroke(Corners line) {
  line.erase(std::unique(line.begin(), line.end()), line.end());
  if (line.size() == 1) return ellipse_corners(line.front(), {kStrokeRadius, kStrokeRadius});
  Corners corners;
  for (int side = 0; side < 2; ++side) {
    for (std::size_t i = 1; i < line.size(); ++i) {
      const cv::Point2d along = line[i] - line[i - 1];
      const double angle = std::atan2(along.y, along.x);
      const cv::Point2d aside = kStrokeRadius * cv::Point2d(std::sin(angle), -std::cos(angle));
      corners.insert(corners.end(), {line[i - 1] + aside, line[i] + aside});
    }
    std::ranges::reverse(line);
  }
  return corners;
}

/// Around each piece, along the outer edges of its pixels.
std::vector<Corners> around_pixels(const Patch& patch) {
  if (patch.pixels.empty()) return {};
  cv::Mat1b edges;
  cv::copyMakeBorder(patch.pixels, edges, 0, 1, 0, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  cv::dilate(edges, edges, cv::Mat::ones(2, 2, CV_8U), {1, 1});

  // A polygon has no holes, so each is opened by a slit.
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(edges, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  for (const std::vector<cv::Point>& contour : contours) {
    const bool is_hole = cv::contourArea(contour, /*oriented=*/true) > 0;
    for (cv::Point at = std::ranges::min(contour, {}, &cv::Point::y); is_hole && at.y >= 0 && edges(at) != 0; --at.y)
      edges(at) = 0;
  }
  cv::findContours(edges, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);

  std::vector<Corners> pieces;
  for (const std::vector<cv::Point>& contour : contours) {
    Corners& corners = pieces.emplace_back(contour.begin(), contour.end());
    for (cv::Point2d& corner : corners) corner += cv::Point2d(patch.origin);
  }
  return pieces;
}

/// What turns the annotation's corners into the image's pixels.
cv::Size2d scale_onto(const Annotation& annotation, cv::Size image) {
  if (annotation.in_shares) return image;
  const cv::Size stated = annotation.size.empty() ? image : annotation.size;
  const cv::Size2d scale(1.0 * image.width / stated.width, 1.0 * image.height / stated.height);
  // A resized image keeps its proportions, but for the rounding of its sides.
  const double rounding = 1.0 / std::min({stated.width, stated.height, image.width, image.height});
  if (std::abs(scale.width / scale.height - 1) <= rounding) return scale;
  const bool turned = stated == cv::Size(image.height, image.width);
  throw InputError(fmt::format("the labels are for {} x {} pixels, but the image is {} x {}; {}", stated.width,
                               stated.height, image.width, image.height,
                               turned ? "label it as viewers turn it, or remove its EXIF orientation"
                                      : "use the image that was labelled, or correct the size"));
}

void require_on_image(const Shape& shape, const Corners& corners, cv::Size image) {
  // A circle or a turned box may well overhang.
  const double overhang = kStrokeRadius + std::max(image.width, image.height) / 4.0;
  const cv::Rect2d allowed(-overhang, -overhang, image.width + 2 * overhang, image.height + 2 * overhang);
  if (std::ranges::all_of(corners, [&](cv::Point2d at) { return allowed.contains(at); })) {
    const auto [left, right] = std::ranges::minmax(corners, {}, &cv::Point2d::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &cv::Point2d::y);
    if (right.x >= 0 && bottom.y >= 0 && left.x <= image.width && top.y <= image.height) return;
  }
  throw InputError(fmt::format("a mark of {} lies outside the image, which is {} x {} pixels", in_quotes(shape.name),
                               image.width, image.height));
}

/// Whether `middle` lies on the way from `from` to `to`.
bool is_needless(cv::Point from, cv::Point middle, cv::Point to) {
  return (middle - from).cross(to - middle) == 0 && (middle - from).ddot(to - middle) >= 0;
}

std::vector<cv::Point> in_whole_pixels(const Corners& corners, cv::Size image) {
  // Halves are common, and a form that stores shares gives them back a little high or low, so the tie lies elsewhere.
  const auto rounded = [](double value, int side) { return std::clamp(cvFloor(value + 0.525), 0, side); };
  std::vector<cv::Point> all;
  for (const cv::Point2d at : corners) all.emplace_back(rounded(at.x, image.width), rounded(at.y, image.height));
  if (cv::contourArea(all, /*oriented=*/true) < 0) std::ranges::reverse(all);
  const auto top = std::ranges::min_element(all, {}, [](cv::Point at) { return std::pair(at.y, at.x); });
  std::rotate(all.begin(), top, all.end());

  all.push_back(all.front());
  std::vector<cv::Point> kept;
  for (const cv::Point at : all) {
    while (kept.size() > 1 && is_needless(kept[kept.size() - 2], kept.back(), at)) kept.pop_back();
    kept.push_back(at);
  }
  kept.pop_back();
  if (kept.size() > 2) return kept;

  // Too thin to have an area, so it gets the width of a pixel.
  const cv::Point last(image.width - 1, image.height - 1);
  const auto inside = [&](cv::Point at) { return cv::Point(std::min(at.x, last.x), std::min(at.y, last.y)); };
  std::vector<cv::Point> ends;
  for (const cv::Point end : {inside(kept.front()), inside(kept.back())})
    ends.insert(ends.end(), {end, end + cv::Point(1, 0), end + cv::Point(1, 1), end + cv::Point(0, 1)});
  cv::convexHull(ends, kept);
  return in_whole_pixels({kept.begin(), kept.end()}, image);
}

/// Pixels would not all lie within the first one.
bool looks_like_shares(const Annotation& annotation) {
  const auto is_share = [](cv::Point2d at) { return std::max(at.x, at.y) <= 1.01; };
  const auto is_fraction = [](cv::Point2d at) { return at.x != std::round(at.x) || at.y != std::round(at.y); };
  return !annotation.shapes.empty() && std::ranges::all_of(annotation.shapes, [&](const Shape& shape) {
    return std::ranges::all_of(shape.corners, is_share) && std::ranges::any_of(shape.corners, is_fraction);
  });
}

}  // namespace

std::vector<MarkOutline> outlines_of(const Annotation& annotation, cv::Size image) {
  if (!annotation.in_shares && looks_like_shares(annotation))
    throw InputError("the marks are in shares of the image's size, but this form of label takes pixels");
  const cv::Size2d scale = scale_onto(annotation, image);
  constexpr std::size_t kMostPainted = 500'000'000;
  std::size_t painted = 0;
  std::vector<MarkOutline> outlines;
  for (const Shape& shape : annotation.shapes) {
    std::vector<Corners> pieces;
    if (shape.paint) {
      const Patch patch = shape.paint();
      if ((painted += patch.pixels.total()) > kMostPainted)
        throw InputError(fmt::format("the masks of one image span more pixels than the limit of {}", kMostPainted));
      pieces = around_pixels(patch);
    } else {
      pieces.push_back(shape.is_stroke ? around_stroke(shape.corners) : shape.corners);
    }
    require_few_marks(outlines.size() + pieces.size());
    for (Corners& corners : pieces) {
      for (cv::Point2d& at : corners) at = {at.x * scale.width, at.y * scale.height};
      require_on_image(shape, corners, image);
      MarkOutline& outline = outlines.emplace_back(MarkOutline{shape.name, in_whole_pixels(corners, image)});
      outline.extent = cv::boundingRect(outline.corners) - cv::Size(1, 1);
    }
  }
  return outlines;
}

}  // namespace kilnsight
