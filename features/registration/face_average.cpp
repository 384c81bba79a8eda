#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/print.hpp"
#include "part/rectangle.hpp"
#include "registration/corners.hpp"

namespace kilnsight::features {
namespace {

// Within a block, a warp is as good as affine.
constexpr int kAveragedBlock = 64;
// As a share of the tile's longer side.
constexpr double kFaceMargin = 0.025;

// From a block of the face to the frame, in OpenCV's convention of pixel centres.
cv::Matx23d block_to_frame(const Warp& warp, cv::Rect block) {
  const cv::Point2d middle = cv::Point2d(block.width, block.height) / 2;
  const cv::Point2d source = warp.inverse(cv::Point2d(block.tl()) + middle);
  const cv::Matx22d slope = warp.jacobian(source).inv();
  const cv::Point2d half(0.5, 0.5);
  const cv::Point2d origin = source - half - slope * (middle - half);
  return {slope(0, 0), slope(0, 1), origin.x, slope(1, 0), slope(1, 1), origin.y};
}

}  // namespace

FaceAverage::FaceAverage(const Corners& tile, double scale, int channels) {
  const cv::Size2f size = size_between(tile) * static_cast<float>(scale);
  const int margin = 2 + cvCeil(kFaceMargin * std::max(size.width, size.height));
  const cv::Rect2f place(cv::Point2f(margin, margin), size);
  first_corners_ = {place.tl(), {place.br().x, place.y}, place.br(), {place.x, place.br().y}};
  const cv::Size whole(2 * (margin + cvCeil(size.width / 2)), 2 * (margin + cvCeil(size.height / 2)));
  sums_ = cv::Mat::zeros(whole, CV_16UC(channels));
  least_ = cv::Mat(whole, CV_8UC(channels), cv::Scalar::all(255));
  greatest_ = cv::Mat::zeros(whole, CV_8UC(channels));
  counts_ = cv::Mat1b(whole, 0);
}

void FaceAverage::add(const cv::Mat& frame, const Outline& outline, const Warp& warp, const cv::Vec3f& gains) {
  for (const EdgeProbe& probe : probes_around(outline.corners, 200)) outlines_.emplace_back(warp(probe.point));
  for (const cv::Point2f corner : outline.corners) outlines_.emplace_back(warp(corner));
  const cv::Mat1b mask = part_mask(outline, frame.size());
  const cv::Scalar to_bytes = cv::Scalar(gains) * (frame.depth() == CV_8U ? 1 : 1.0 / 257);
  tbb::parallel_for(0, sums_.rows, kAveragedBlock, [&](int top) {
    for (int left = 0; left < sums_.cols; left += kAveragedBlock) {
      const cv::Rect block = cv::Rect(left, top, kAveragedBlock, kAveragedBlock) & cv::Rect({}, sums_.size());
      const cv::Matx23d source = block_to_frame(warp, block);
      cv::Mat shown;
      cv::Mat warped;
      cv::Mat pixels;
      cv::warpAffine(mask, shown, source, block.size(), cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
      cv::warpAffine(frame, warped, source, block.size(), cv::INTER_CUBIC | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
      if (warped.channels() < sums_.channels()) cv::cvtColor(warped, warped, cv::COLOR_GRAY2BGR);
      cv::multiply(warped, to_bytes, pixels, 1, CV_8U);
      cv::add(sums_(block), pixels, sums_(block), shown, CV_16U);
      cv::Mat(cv::min(least_(block), pixels)).copyTo(least_(block), shown);
      cv::Mat(cv::max(greatest_(block), pixels)).copyTo(greatest_(block), shown);
      cv::add(counts_(block), 1, counts_(block), shown);
    }
  });
}

void FaceAverage::add(const FaceAverage& other) {
  sums_ += other.sums_;
  cv::min(least_, other.least_, least_);
  cv::max(greatest_, other.greatest_, greatest_);
  counts_ += other.counts_;
  outlines_.insert(outlines_.end(), other.outlines_.begin(), other.outlines_.end());
}

std::vector<cv::Point2f> FaceAverage::shown() const {
  std::vector<cv::Point2f> hull;
  cv::convexHull(outlines_, hull);
  return hull;
}

cv::Mat1b FaceAverage::planes() const {
  cv::Mat mean(sums_.size(), least_.type());
  const int channels = mean.channels();
  tbb::parallel_for(0, mean.rows, [&](int y) {
    const auto* sum = sums_.ptr<std::uint16_t>(y);
    for (int x = 0; x < mean.cols; ++x) {
      const int trimmed = counts_(y, x) >= 3 ? 1 : 0;
      const float share = 1.0F / std::max(1, counts_(y, x) - 2 * trimmed);
      for (int k = x * channels; k < (x + 1) * channels; ++k)
        mean.ptr(y)[k] = cvRound((sum[k] - trimmed * (least_.ptr(y)[k] + greatest_.ptr(y)[k])) * share);
    }
  });
  fill_unknown(mean, counts_);

  cv::Mat1b planes(mean.rows / 2 * 3, mean.cols, 128);
  if (channels == 1) {
    mean.copyTo(planes.rowRange(0, mean.rows));
    return planes;
  }
  cv::transform(mean, planes.rowRange(0, mean.rows), kLumaWeights);
  cv::Mat halved;
  cv::resize(mean, halved, mean.size() / 2, 0, 0, cv::INTER_AREA);
  for (const int plane : {0, 1}) {
    cv::Matx14f weights(-kLumaWeights(0) / 2, -kLumaWeights(1) / 2, -kLumaWeights(2) / 2, 128);
    weights(2 * plane) += 0.5F;
    cv::transform(halved, planes({{plane * halved.cols, mean.rows}, halved.size()}), weights);
  }
  return planes;
}

void fill_unknown(cv::Mat& values, const cv::Mat1b& known) {
  const cv::Mat unknown = known == 0;
  if (cv::countNonZero(unknown) == 0 || values.total() == 1) return;
  const cv::Size half(cv::divUp(values.cols, 2), cv::divUp(values.rows, 2));
  values.setTo(0, unknown);
  cv::Mat coarse;
  cv::Mat weights;
  cv::resize(values, coarse, half, 0, 0, cv::INTER_AREA);
  cv::resize(~unknown, weights, half, 0, 0, cv::INTER_AREA);
  const cv::Mat1b coarse_known = weights > 50;
  cv::merge(std::vector(values.channels(), cv::Mat(cv::max(weights, 1))), weights);
  cv::divide(coarse, weights, coarse, 255, values.depth());
  fill_unknown(coarse, coarse_known);
  cv::resize(coarse, coarse, values.size());
  coarse.copyTo(values, unknown);
}

}  // namespace kilnsight::features
