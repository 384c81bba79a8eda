#include "report/pictures/pictures.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "io/images/encoders.hpp"
#include "kilnsight/features/image_pyramid.hpp"

namespace kilnsight {
namespace {

cv::Size scaled_size(cv::Size size, double scale) {
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

cv::Mat resized_in_8_bits(const cv::Mat& frame, double scale) {
  // OpenCV's area filter is slow, so whole squares of pixels are averaged first.
  features::ImagePyramid pyramid(frame, {});
  const cv::Mat& reduced = pyramid.at(std::clamp(cvFloor(1 / scale), 1, 16)).frame;
  cv::Mat picture;
  cv::resize(reduced, picture, scaled_size(frame.size(), scale), 0, 0, scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  if (picture.depth() == CV_16U) picture.convertTo(picture, CV_8U, 1.0 / 257);
  return picture;
}

/// Low memberships stay clear, so that good surface is seen as it is.
cv::Vec4b heat_colour(float membership) {
  constexpr float kClearBelow = 0.2F;
  constexpr float kMostOpaque = 120;
  const float heat = std::clamp((membership - kClearBelow) / (1 - kClearBelow), 0.0F, 1.0F);
  const cv::Vec4f amber(20, 200, 255, 0);
  const cv::Vec4f red(40, 30, 235, 0);
  cv::Vec4f colour = amber + (red - amber) * heat;
  colour[3] = kMostOpaque * std::min(1.0F, 3 * heat);
  return colour;
}

std::string in_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<uchar*>(text.data()), reinterpret_cast<const uchar*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace

cv::Mat viewable(const cv::Mat& frame, int longest_side) {
  if (frame.empty()) return {};
  return resized_in_8_bits(frame, std::min(1.0, static_cast<double>(longest_side) / std::max(frame.cols, frame.rows)));
}

cv::Mat heat_overlay(const Inspector& inspector, const Evidence& evidence, int longest_side) {
  cv::Mat heat = inspector.heat_map(evidence);
  if (heat.empty() || evidence.size.empty() || evidence.heat_area.empty()) return {};

  // More than two pixels a cell add bytes but no detail.
  const double cells_per_pixel = static_cast<double>(heat.cols) / evidence.heat_area.width;
  const double frame_side = std::max(evidence.size.width, evidence.size.height);
  const double scale = std::min({1.0, longest_side / frame_side, std::max(2 * cells_per_pixel, 64 / frame_side)});
  if (const int cells_merged = cvCeil(cells_per_pixel / scale); cells_merged > 1) {
    cv::Mat hottest;
    cv::dilate(heat, hottest, cv::Mat::ones(cells_merged + 1, cells_merged + 1, CV_8U));
    heat = hottest;
  }

  const cv::Rect2d area = evidence.heat_area;
  const cv::Rect target(cv::Point(cvRound(area.x * scale), cvRound(area.y * scale)),
                        scaled_size(evidence.heat_area.size(), scale));
  cv::Mat_<float> stretched;
  cv::resize(heat, stretched, target.size());

  cv::Mat_<cv::Vec4b> overlay(scaled_size(evidence.size, scale), heat_colour(0));
  const cv::Rect shown = target & cv::Rect({}, overlay.size());
  for (int y = shown.y; y < shown.br().y; ++y) {
    for (int x = shown.x; x < shown.br().x; ++x) overlay(y, x) = heat_colour(stretched(y - target.y, x - target.x));
  }
  return overlay;
}

cv::Rect close_up_area(cv::Rect box, cv::Size frame) {
  constexpr int kLeastSide = 64;
  const int side = std::max(kLeastSide, std::max(box.width, box.height) * 3 / 2);
  const int width = std::min(side, frame.width);
  const int height = std::min(side, frame.height);
  return {std::clamp(box.x + (box.width - width) / 2, 0, frame.width - width),
          std::clamp(box.y + (box.height - height) / 2, 0, frame.height - height), width, height};
}

cv::Mat close_up(const cv::Mat& frame, cv::Rect box, int side) {
  if (frame.empty()) return {};
  const cv::Rect area = close_up_area(box, frame.size());
  return resized_in_8_bits(frame(area), static_cast<double>(side) / std::max(area.width, area.height));
}

std::string data_uri(const cv::Mat& picture) {
  constexpr std::size_t kSmall = 48 * 48;
  if (picture.empty()) return {};
  if (picture.channels() == 4 || picture.total() <= kSmall) {
    return "data:image/png;base64," + in_base64(encode_png(picture));
  }
  return "data:image/jpeg;base64," + in_base64(encode_jpeg(picture));
}

}  // namespace kilnsight
