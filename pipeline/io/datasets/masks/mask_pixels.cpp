#include "io/datasets/masks/mask_pixels.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "io/images/decoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

MaskColour colour_at(const cv::Mat& pixels, cv::Point at) {
  if (pixels.channels() == 1) return grey_colour(pixels.at<uchar>(at));
  const auto& bgr = pixels.at<cv::Vec3b>(at);
  return bgr[2] << 16 | bgr[1] << 8 | bgr[0];
}

/// The largest difference in any channel.
cv::Mat1b strongest_difference(const cv::Mat& pixels, cv::InputArray other) {
  cv::Mat difference;
  cv::absdiff(pixels, other, difference);
  if (difference.channels() == 1) return difference;
  std::vector<cv::Mat> channels;
  cv::split(difference, channels);
  return cv::Mat(cv::max(cv::max(channels[0], channels[1]), channels[2]));
}

template <class Visit>
void for_each_set(const cv::Mat1b& chosen, const Visit& visit) {
  for (int y = 0; y < chosen.rows; ++y) {
    for (int x = 0; x < chosen.cols; ++x) {
      if (chosen(y, x) != 0) visit(cv::Point(x, y));
    }
  }
}

/// A colour is a blend if most of its pixels lie between a weaker and a stronger one. Faint masks hold numbers.
bool has_soft_edges(const cv::Mat& pixels, const cv::Mat1b& strength) {
  constexpr double kLeastPaint = 64;
  constexpr int kLeastBlends = 3;
  if (cv::norm(strength, cv::NORM_INF) < kLeastPaint) return false;
  cv::Mat1b weakest;
  cv::Mat1b strongest;
  cv::erode(strength, weakest, cv::Mat());
  cv::dilate(strength, strongest, cv::Mat());
  std::map<MaskColour, int> votes;
  for_each_set(strength, [&](cv::Point at) {
    votes[colour_at(pixels, at)] += weakest(at) < strength(at) && strength(at) < strongest(at) ? 1 : -1;
  });
  return std::ranges::count_if(votes, [](const auto& vote) { return vote.second > 0; }) >= kLeastBlends;
}

/// Calls `visit(at, colour)` for each painted pixel, and returns whether the edges are soft. Those are cut at half of
/// the paint nearby, so that dark paint is kept as well as bright, and each piece takes its strongest colour.
template <class Visit>
bool for_each_painted(const cv::Mat& whole, MaskColour background, const Visit& visit) {
  const cv::Scalar bgr(background & 0xff, background >> 8 & 0xff, background >> 16);
  cv::Mat comparable = whole;
  if (whole.channels() == 1 && background != grey_colour(background & 0xff))
    cv::cvtColor(whole, comparable, cv::COLOR_GRAY2BGR);
  const cv::Mat1b all_strength = strongest_difference(comparable, bgr);
  const cv::Rect box = cv::boundingRect(all_strength);
  if (box.empty()) return false;
  const cv::Mat pixels = whole(box);
  const cv::Mat1b strength = all_strength(box);
  if (!has_soft_edges(pixels, strength)) {
    for_each_set(strength, [&](cv::Point at) { visit(at + box.tl(), colour_at(pixels, at)); });
    return false;
  }

  // JPEG's ripples reach across a block of 8 pixels, and beyond it they are faint.
  constexpr int kNearby = 2 * 8 + 1;
  constexpr int kRipple = 24;
  cv::Mat1b peak;
  cv::dilate(strength, peak, cv::Mat::ones(kNearby, kNearby, CV_8U));
  const cv::Mat1b painted = (strength >= cv::Mat(peak - strength)) & (strength > kRipple);
  cv::Mat1i pieces;
  std::vector<std::pair<uchar, MaskColour>> strongest(cv::connectedComponents(painted, pieces));
  for_each_set(painted, [&](cv::Point at) {
    strongest[pieces(at)] = std::max(strongest[pieces(at)], {strength(at), colour_at(pixels, at)});
  });
  for_each_set(painted, [&](cv::Point at) { visit(at + box.tl(), strongest[pieces(at)].second); });
  return true;
}

}  // namespace

cv::Mat read_mask_pixels(const std::filesystem::path& file) {
  cv::Mat pixels = read_frames(file, {.bit_depth = 16}).front();
  // Black paint on a clear layer is all in the alpha channel, which frames do not have.
  if (flat_share(pixels) == 1) {
    if (const cv::Mat alpha = png_opacity(file); !alpha.empty() && flat_share(alpha) < 1) pixels = alpha;
  }
  if (pixels.depth() == CV_8U) return pixels;
  // Small numbers stay as they are; larger ones are scaled, but none to 0.
  const bool is_small = cv::norm(pixels, cv::NORM_INF) <= UINT8_MAX;
  cv::Mat narrow;
  pixels.convertTo(narrow, CV_8U, is_small ? 1 : 1.0 / 257, is_small ? 0 : 0.499);
  return narrow;
}

double flat_share(const cv::Mat& pixels) {
  const cv::Rect inner(0, 0, pixels.cols - 1, pixels.rows - 1);
  if (inner.empty()) return 1;
  const cv::Mat steps = strongest_difference(pixels(inner), pixels(inner + cv::Point(1, 0))) |
                        strongest_difference(pixels(inner), pixels(inner + cv::Point(0, 1)));
  return 1 - 1.0 * cv::countNonZero(steps) / inner.area();
}

std::optional<MaskColour> border_colour(const cv::Mat& pixels) {
  constexpr double kNearlyAll = 0.9;
  std::map<MaskColour, int> counts;
  for (int x = 0; x < pixels.cols; ++x) {
    for (const int y : {0, pixels.rows - 1}) ++counts[colour_at(pixels, {x, y})];
  }
  for (int y = 0; y < pixels.rows; ++y) {
    for (const int x : {0, pixels.cols - 1}) ++counts[colour_at(pixels, {x, y})];
  }
  for (const auto& [colour, count] : counts) {
    if (count >= kNearlyAll * 2 * (pixels.cols + pixels.rows)) return colour;
  }
  return std::nullopt;
}

Paint paint_on(const cv::Mat& pixels, MaskColour background) {
  Paint paint;
  paint.is_soft = for_each_painted(pixels, background, [&](cv::Point, MaskColour colour) { ++paint.areas[colour]; });
  return paint;
}

cv::Mat read_mask(const Example& example, cv::Size frame) {
  if (example.mask.empty()) return {};
  const cv::Mat pixels = read_mask_pixels(example.mask);
  if (pixels.size() != frame) {
    const bool turned = pixels.size() == cv::Size(frame.height, frame.width);
    throw InputError(fmt::format("{}: the mask is {} x {} pixels, but its image {} is {} x {}{}", example.mask.string(),
                                 pixels.cols, pixels.rows, example.image.name, frame.width, frame.height,
                                 turned ? "; draw it on the image as viewers turn it" : ""));
  }
  const auto& classes = example.palette.classes;
  cv::Mat1b labels(frame, kGood);
  for_each_painted(pixels, example.palette.background, [&](cv::Point at, MaskColour colour) {
    const auto found = classes.find(colour);
    labels(at) = found == classes.end() ? example.label : found->second;
  });
  return cv::countNonZero(labels) == 0 ? cv::Mat() : labels;
}

}  // namespace kilnsight
