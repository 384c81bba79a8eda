#include "train/synthesis/cut_paste.hpp"

#include <opencv2/imgproc.hpp>

namespace kilnsight {
namespace {

constexpr int kMostClippedShots = 400;
constexpr int kMostPiecesInShot = 4;
constexpr int kMostClippingPixels = 80'000;
constexpr int kClippingMargin = 8;

// The surface as it would be without what `cover` covers.
cv::Mat1f surface_under(const cv::Mat1f& levels, const cv::Mat1f& cover) {
  const cv::Mat1f weight = 1.001 - cover;
  const int reach = std::min(levels.rows, levels.cols) / 2 * 2 + 1;
  cv::Mat sums;
  cv::Mat weights;
  cv::blur(levels.mul(weight), sums, {reach, reach});
  cv::blur(weight, weights, {reach, reach});
  return cv::Mat(sums / weights + 1e-3);
}

Clipping lift(const cv::Mat& frame, const Shot& shot, const cv::Mat& marked, cv::Rect box) {
  Clipping clipping{shot.label(), shot.fold};
  cv::Mat grown;
  cv::dilate(marked, grown, cv::Mat());
  grown.convertTo(clipping.cover, CV_32F, 1.0 / 255);
  cv::GaussianBlur(clipping.cover, clipping.cover, {}, 1);
  cv::Mat1f levels(box.size());
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) levels(y, x) = features::luma_at(frame, box.x + x, box.y + y) + 1e-3F;
  }
  clipping.relief = levels / surface_under(levels, clipping.cover);

  const auto reaches = [&](const cv::Mat& border) { return cv::countNonZero(border) > 0; };
  const auto mirror = [&](int way) {
    cv::flip(clipping.relief, clipping.relief, way);
    cv::flip(clipping.cover, clipping.cover, way);
  };
  clipping.at_side = reaches(grown.col(0)) || reaches(grown.col(box.width - 1));
  clipping.at_end = reaches(grown.row(0)) || reaches(grown.row(box.height - 1));
  if (clipping.at_side && !reaches(grown.col(0))) mirror(1);
  if (clipping.at_end && !reaches(grown.row(0))) mirror(0);
  return clipping;
}

std::vector<Clipping> clip_shot(const cv::Mat& frame, const Shot& shot) {
  cv::Mat pieces;
  cv::Mat1i boxes;
  cv::Mat centres;
  const int count =
      cv::connectedComponentsWithStats(read_mask(*shot.example, shot.size)(shot.area), pieces, boxes, centres);
  std::vector<Clipping> clippings;
  for (int piece = 1; piece < count && clippings.size() < kMostPiecesInShot; ++piece) {
    const cv::Rect tight(boxes(piece, 0), boxes(piece, 1), boxes(piece, 2), boxes(piece, 3));
    const cv::Rect box =
        (tight - cv::Point(kClippingMargin, kClippingMargin) + cv::Size(2 * kClippingMargin, 2 * kClippingMargin)) &
        cv::Rect({}, frame.size());
    // One that takes in some background would carry it along.
    const features::Outline& outline = shot.capture.outline;
    const double depth = cv::pointPolygonTest(outline.corners, (box.tl() + box.br()) / 2, true);
    const bool clear = !outline.on_background || 2 * depth > std::max(box.width, box.height);
    if (clear && box.area() <= kMostClippingPixels && boxes(piece, cv::CC_STAT_AREA) >= 6) {
      clippings.push_back(lift(frame, shot, pieces(box) == piece, box));
    }
  }
  return clippings;
}

}  // namespace

std::vector<Clipping> clip_defects(std::span<const Shot> shots, const CaptureOptions& options) {
  const auto masked = [](const Shot& shot) {
    return shot.located && shot.label() != kGood && shot.example->marks.empty();
  };
  const auto spacing = 1 + std::ranges::count_if(shots, masked) / kMostClippedShots;
  std::vector<std::vector<Clipping>> each(shots.size());
  for_each_frame(
      shots, options, [&](int shot) { return masked(shots[shot]) && shot % spacing == 0; },
      [&](int shot, const cv::Mat& frame) { each[shot] = clip_shot(frame, shots[shot]); });
  std::vector<Clipping> clippings;
  for (std::vector<Clipping>& some : each) std::ranges::move(some, std::back_inserter(clippings));
  return clippings;
}

Stencil place_clipping(const Clipping& clipping, cv::Size frame, const features::Outline& outline, cv::RNG& random,
                       cv::Mat1f& relief) {
  const auto either_way = [&] { return random.uniform(0, 2) == 0 ? 1.0 : -1.0; };
  const double scale = std::exp(random.uniform(-0.35, 0.35));
  const double across = either_way() * scale * std::exp(random.uniform(-0.15, 0.15));
  const double down = either_way() * scale;
  // A wide fault is one of texture, whose grain must go on running the part's way.
  const bool small = clipping.cover.total() < 4000;
  const double angle = small && !clipping.at_side && !clipping.at_end ? random.gaussian(0.6) : 0;
  const cv::Matx22d turn(across * std::cos(angle), -down * std::sin(angle), across * std::sin(angle),
                         down * std::cos(angle));

  const cv::Vec2d half(clipping.cover.cols / 2.0, clipping.cover.rows / 2.0);
  const cv::Vec2d extent(std::abs(turn(0, 0)) * half[0] + std::abs(turn(0, 1)) * half[1],
                         std::abs(turn(1, 0)) * half[0] + std::abs(turn(1, 1)) * half[1]);
  cv::Vec2d centre = random_place(outline, random);
  if (clipping.at_side) centre[0] = across > 0 ? extent[0] - 1 : frame.width - extent[0] + 1;
  if (clipping.at_end) centre[1] = down > 0 ? extent[1] - 1 : frame.height - extent[1] + 1;

  Stencil stencil{cv::Rect(cv::Point(cv::Point2d(centre - extent)), cv::Point(cv::Point2d(centre + extent))) &
                  cv::Rect({}, frame)};
  if (stencil.box.empty()) return stencil;
  const cv::Vec2d shift = centre - cv::Vec2d(stencil.box.x, stencil.box.y) - turn * half;
  const cv::Matx23d motion(turn(0, 0), turn(0, 1), shift[0], turn(1, 0), turn(1, 1), shift[1]);
  cv::warpAffine(clipping.cover, stencil.cover, motion, stencil.box.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::warpAffine(clipping.relief, relief, motion, stencil.box.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  cv::pow(cv::max(relief, 0.01), std::exp(random.uniform(-0.3, 0.3)), relief);
  return stencil;
}

void paste(const cv::Mat1f& relief, const Stencil& stencil, cv::Mat& frame) {
  cv::Mat surface;
  frame(stencil.box).convertTo(surface, CV_32F);
  cv::Mat smooth;
  const int reach = std::min(surface.rows, surface.cols) / 2 * 2 + 1;
  cv::blur(surface, smooth, {reach, reach});
  const int channels = frame.channels();
  for (int y = 0; y < surface.rows; ++y) {
    auto* pixels = surface.ptr<float>(y);
    for (int k = 0; k < surface.cols * channels; ++k) {
      pixels[k] += stencil.cover(y, k / channels) * (smooth.ptr<float>(y)[k] * relief(y, k / channels) - pixels[k]);
    }
  }
  surface.convertTo(frame(stencil.box), frame.type());
}

}  // namespace kilnsight
