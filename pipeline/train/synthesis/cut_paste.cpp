#include "train/synthesis/cut_paste.hpp"

#include <opencv2/imgproc.hpp>

namespace kilnsight {
namespace {

constexpr int kMostFrames = 400;
constexpr int kMostPiecesInFrame = 4;
constexpr int kMostCutOutPixels = 80'000;
constexpr int kCutOutMargin = 8;

// The surface as it would be without what `alpha` covers.
cv::Mat1f surface_under(const cv::Mat1f& levels, const cv::Mat1f& alpha) {
  const cv::Mat1f weight = 1.001 - alpha;
  const int span = std::min(levels.rows, levels.cols) / 2 * 2 + 1;
  cv::Mat sums;
  cv::Mat weights;
  cv::blur(levels.mul(weight), sums, {span, span});
  cv::blur(weight, weights, {span, span});
  return cv::Mat(sums / weights + 1e-3);
}

CutOut lift(const cv::Mat& frame, const TrainingFrame& source, const cv::Mat& marked, cv::Rect box) {
  CutOut cut_out{.fold = source.fold};
  cv::Mat grown;
  cv::dilate(marked, grown, cv::Mat());
  grown.convertTo(cut_out.alpha, CV_32F, 1.0 / 255);
  cv::GaussianBlur(cut_out.alpha, cut_out.alpha, {}, 1);
  cv::Mat1f levels(box.size());
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) levels(y, x) = features::luma_at(frame, box.x + x, box.y + y) + 1e-3F;
  }
  cut_out.relief = levels / surface_under(levels, cut_out.alpha);

  const auto reaches = [&](const cv::Mat& border) { return cv::countNonZero(border) > 0; };
  const auto mirror = [&](int way) {
    cv::flip(cut_out.relief, cut_out.relief, way);
    cv::flip(cut_out.alpha, cut_out.alpha, way);
  };
  cut_out.at_side = reaches(grown.col(0)) || reaches(grown.col(box.width - 1));
  cut_out.at_end = reaches(grown.row(0)) || reaches(grown.row(box.height - 1));
  if (cut_out.at_side && !reaches(grown.col(0))) mirror(1);
  if (cut_out.at_end && !reaches(grown.row(0))) mirror(0);
  return cut_out;
}

void add_cut_outs(const cv::Mat& frame, const TrainingFrame& source, int label, const cv::Mat& marked,
                  std::vector<CutOut>& cut_outs) {
  cv::Mat pieces;
  cv::Mat1i boxes;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(marked, pieces, boxes, centres);
  for (int piece = 1; piece < count && cut_outs.size() < kMostPiecesInFrame; ++piece) {
    const cv::Rect tight(boxes(piece, 0), boxes(piece, 1), boxes(piece, 2), boxes(piece, 3));
    const cv::Rect box =
        (tight - cv::Point(kCutOutMargin, kCutOutMargin) + cv::Size(2 * kCutOutMargin, 2 * kCutOutMargin)) &
        cv::Rect({}, frame.size());
    // One that takes in some background would carry it along.
    const features::Outline& outline = source.seen.capture.outline;
    const double depth = cv::pointPolygonTest(outline.corners, (box.tl() + box.br()) / 2, true);
    const bool clear = !outline.on_background || 2 * depth > std::max(box.width, box.height);
    if (clear && box.area() <= kMostCutOutPixels && boxes(piece, cv::CC_STAT_AREA) >= 6) {
      cut_outs.emplace_back(lift(frame, source, pieces(box) == piece, box)).label = label;
    }
  }
}

}  // namespace

std::vector<CutOut> cut_out_defects(std::span<const TrainingFrame> frames, const CaptureOptions& options,
                                    ProgressMeter& progress) {
  const auto masked = [](const TrainingFrame& source) {
    return source.located && source.label() != kGood && source.example->marks.empty();
  };
  const auto spacing = 1 + std::ranges::count_if(frames, masked) / kMostFrames;
  std::vector<std::vector<CutOut>> each(frames.size());
  for_each_frame(
      frames, options, progress, [&](int source) { return masked(frames[source]) && source % spacing == 0; },
      [&](int source, const cv::Mat& pixels) {
        const cv::Mat frame = frames[source].without_print(pixels);
        for (const auto& [label, marked] : masks_by_class(frames[source]))
          add_cut_outs(frame, frames[source], label, marked, each[source]);
      });
  std::vector<CutOut> cut_outs;
  for (std::vector<CutOut>& some : each) std::ranges::move(some, std::back_inserter(cut_outs));
  return cut_outs;
}

AlphaMask place_cut_out(const CutOut& cut_out, int reduction, cv::Size frame, const features::Outline& outline,
                        cv::RNG& random, cv::Mat1f& relief) {
  const auto either_way = [&] { return random.uniform(0, 2) == 0 ? 1.0 : -1.0; };
  const double scale = std::exp(random.uniform(-0.35, 0.35)) / reduction;
  const double across = either_way() * scale * std::exp(random.uniform(-0.15, 0.15));
  const double down = either_way() * scale;
  // A wide fault is one of texture, whose grain must go on running the part's way.
  const bool small = cut_out.alpha.total() < 4000;
  const double angle = small && !cut_out.at_side && !cut_out.at_end ? random.gaussian(0.6) : 0;
  const cv::Matx22d turn(across * std::cos(angle), -down * std::sin(angle), across * std::sin(angle),
                         down * std::cos(angle));

  const cv::Vec2d half(cut_out.alpha.cols / 2.0, cut_out.alpha.rows / 2.0);
  const cv::Vec2d extent(std::abs(turn(0, 0)) * half[0] + std::abs(turn(0, 1)) * half[1],
                         std::abs(turn(1, 0)) * half[0] + std::abs(turn(1, 1)) * half[1]);
  cv::Vec2d centre = random_place(outline, random);
  if (cut_out.at_side) centre[0] = across > 0 ? extent[0] - 1 : frame.width - extent[0] + 1;
  if (cut_out.at_end) centre[1] = down > 0 ? extent[1] - 1 : frame.height - extent[1] + 1;

  AlphaMask mask{cv::Rect(cv::Point(cv::Point2d(centre - extent)), cv::Point(cv::Point2d(centre + extent))) &
                 cv::Rect({}, frame)};
  if (mask.box.empty()) return mask;
  const cv::Vec2d shift = centre - cv::Vec2d(mask.box.x, mask.box.y) - turn * half;
  const cv::Matx23d motion(turn(0, 0), turn(0, 1), shift[0], turn(1, 0), turn(1, 1), shift[1]);
  cv::warpAffine(cut_out.alpha, mask.alpha, motion, mask.box.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::blur(cut_out.relief, relief, {reduction, reduction});
  cv::warpAffine(relief.clone(), relief, motion, mask.box.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  cv::pow(cv::max(relief, 0.01), std::exp(random.uniform(-0.3, 0.3)), relief);
  return mask;
}

void paste(const cv::Mat1f& relief, const AlphaMask& mask, cv::Mat& frame) {
  cv::Mat surface;
  frame(mask.box).convertTo(surface, CV_32F);
  cv::Mat smooth;
  const int span = std::min(surface.rows, surface.cols) / 2 * 2 + 1;
  cv::blur(surface, smooth, {span, span});
  const int channels = frame.channels();
  for (int y = 0; y < surface.rows; ++y) {
    auto* pixels = surface.ptr<float>(y);
    for (int k = 0; k < surface.cols * channels; ++k) {
      pixels[k] += mask.alpha(y, k / channels) * (smooth.ptr<float>(y)[k] * relief(y, k / channels) - pixels[k]);
    }
  }
  surface.convertTo(frame(mask.box), frame.type());
}

}  // namespace kilnsight
