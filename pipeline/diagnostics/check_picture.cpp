
#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "diagnostics/photograph.hpp"
#include "kilnsight/features/capture.hpp"
#include "report/pictures/canvas.hpp"
#include "report/pictures/pictures.hpp"

namespace kilnsight {
namespace {

/// Marks at full size first, so that a small highlight is not averaged away.
void mark_clipped_pixels(cv::Mat& picture, const cv::Mat& frame, const std::vector<cv::Point>& outline) {
  cv::Mat grey = frame;
  if (frame.channels() == 3) cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
  const double white = frame.depth() == CV_16U ? 65535 : 255;
  cv::Mat part = cv::Mat::zeros(picture.size(), CV_8U);
  if (!outline.empty()) cv::fillConvexPoly(part, outline, 255);
  const auto mark = [&](const cv::Mat& clipped, const cv::Scalar& colour) {
    if (cv::countNonZero(clipped) == 0) return;
    cv::Mat shown;
    cv::resize(viewable(clipped, std::max(picture.cols, picture.rows)), shown, picture.size(), 0, 0, cv::INTER_NEAREST);
    picture.setTo(colour, shown & part);
  };
  mark(grey > features::kPureWhite * white, {255, 0, 255});
  mark(grey < features::kPureBlack * white, {255, 130, 0});
}

}  // namespace

cv::Mat check_picture(const cv::Mat& frame, const Photograph& photograph) {
  using canvas::kMargin;
  constexpr int kOverview = 760;
  constexpr int kDetail = 360;
  const features::Outline& outline = photograph.capture.outline;

  cv::Mat overview = canvas::fitted(viewable(frame, kOverview), {kOverview, kOverview});
  const double scale = 1.0 * overview.cols / frame.cols;
  std::vector<cv::Point> corners;
  corners.reserve(outline.corners.size());
  for (const cv::Point2f corner : outline.corners) corners.emplace_back(corner * scale);
  mark_clipped_pixels(overview, frame, corners);
  cv::polylines(overview, corners, true, outline.cut ? canvas::kRed : cv::Scalar(60, 230, 60), 2, cv::LINE_AA);

  // Focus is easiest to judge at a corner of the part.
  cv::Point spot(frame.cols / 2, frame.rows / 2);
  if (outline.on_background) spot = std::ranges::min(outline.corners, {}, [](cv::Point2f at) { return at.x + at.y; });
  const cv::Rect enlarged(spot - cv::Point(20, 20), cv::Size(80, 80));
  const cv::Rect2d detail = close_up_area(enlarged, frame.size());
  cv::rectangle(overview, detail.tl() * scale, detail.br() * scale, cv::Scalar(0, 210, 255));

  const int left = overview.cols + 2 * kMargin;
  cv::Mat sheet = canvas::blank({left + kDetail + kMargin, 2 * kOverview});
  canvas::paste(sheet, overview, {kMargin, kMargin});
  canvas::paste(sheet, canvas::fitted(close_up(frame, enlarged, kDetail), {kDetail, kDetail}), {left, kMargin});
  int y = canvas::write(sheet, photograph_in_words(photograph), {left, kDetail + 2 * kMargin}, kDetail);
  y = canvas::write(sheet,
                    "Green: the outline found (red if cut). Magenta: pure white. Blue: pure black. Yellow: the area "
                    "enlarged above, to judge the focus.",
                    {left, y + kMargin}, kDetail, canvas::kSoftInk);
  return sheet.rowRange(0, std::min(sheet.rows, std::max(y, overview.rows + kMargin) + kMargin));
}

}  // namespace kilnsight
