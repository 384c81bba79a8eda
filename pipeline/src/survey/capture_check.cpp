#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/wording.hpp"
#include "kilnsight/features/capture.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/pipeline/files.hpp"
#include "kilnsight/pipeline/outputs.hpp"
#include "kilnsight/pipeline/pictures.hpp"
#include "output/canvas.hpp"
#include "survey/survey_pages.hpp"

namespace kilnsight {
namespace {

// Advice only: a model takes its limits from its own training images.
constexpr double kMostClipped = 0.01;
constexpr double kDimmest = 0.15;
constexpr double kSoftestFocus = 0.15;
constexpr double kWidestEdge = 6;
/// How far one photograph may be from the median of the set.
constexpr double kOddRatio = 1.5;

struct Photograph {
  std::string name;
  cv::Size size;
  features::Capture capture;
};

std::vector<std::string> advice_on(const Photograph& photograph) {
  const auto& [outline, exposure] = photograph.capture;
  std::vector<std::string> advice;
  if (outline.cut) advice.emplace_back("The part runs out of the frame: to inspect all of it, move the camera.");
  if (exposure.saturated > kMostClipped) {
    advice.push_back(
        fmt::format("{} of the part is pure white, which hides defects: expose less, or diffuse the light.",
                    wording::percent(exposure.saturated)));
  }
  if (exposure.brightness < kDimmest) {
    advice.emplace_back("It is dark: add light, or expose longer.");
  } else if (exposure.black > kMostClipped) {
    advice.push_back(fmt::format("{} of the part is pure black, which hides defects: light it more evenly.",
                                 wording::percent(exposure.black)));
  }
  if (exposure.edge_width > 0 ? exposure.edge_width > kWidestEdge : exposure.focus < kSoftestFocus) {
    advice.emplace_back("It looks blurred: focus, or shorten the exposure if the part moves.");
  }
  return advice;
}

std::string photograph_in_words(const Photograph& photograph) {
  const auto& [outline, exposure] = photograph.capture;
  std::string words =
      fmt::format("{}: {}x{}, {}, brightness {:.0f}%, focus {:.2f}", printable(photograph.name), photograph.size.width,
                  photograph.size.height, outline.on_background ? "part on a background" : "all surface",
                  100 * exposure.brightness, exposure.focus);
  if (exposure.edge_width > 0) words += fmt::format(", edge {:.1f} px wide", exposure.edge_width);
  const std::vector<std::string> advice = advice_on(photograph);
  return advice.empty() ? words + ". Fine." : fmt::format("{}. {}", words, fmt::join(advice, " "));
}

/// Marks at full size first, so that a small highlight is not averaged away.
void mark_clipped_pixels(cv::Mat& picture, const cv::Mat& frame, const std::vector<cv::Point>& outline) {
  cv::Mat grey = frame;
  if (frame.channels() == 3) cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
  const double white = frame.depth() == CV_16U ? 65535 : 255;
  cv::Mat part = cv::Mat::zeros(picture.size(), CV_8U);
  if (!outline.empty()) cv::fillConvexPoly(part, outline, 255);
  const auto mark = [&](const cv::Mat& clipped, const cv::Scalar& colour) {
    cv::Mat shown;
    cv::resize(clipped, shown, picture.size(), 0, 0, cv::INTER_AREA);
    picture.setTo(colour, shown & part);
  };
  mark(grey > features::kPureWhite * white, {255, 0, 255});
  mark(grey < features::kPureBlack * white, {255, 130, 0});
}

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

/// What only shows by comparing the photographs.
std::string oddities_in_words(const std::vector<Photograph>& photographs) {
  const auto median = [&](double features::Exposure::*measure) {
    std::vector<double> values;
    values.reserve(photographs.size());
    for (const Photograph& photograph : photographs) values.push_back(photograph.capture.exposure.*measure);
    return fuzzy::quantile(values, 0.5);
  };
  if (photographs.size() < 3) return {};
  const double brightness = median(&features::Exposure::brightness);
  const double focus = median(&features::Exposure::focus);

  std::string words;
  for (const Photograph& photograph : photographs) {
    const features::Exposure& exposure = photograph.capture.exposure;
    std::vector<std::string_view> ways;
    if (exposure.brightness * kOddRatio < brightness) ways.emplace_back("darker");
    if (exposure.brightness > brightness * kOddRatio) ways.emplace_back("brighter");
    if (exposure.edge_width == 0 && exposure.focus * kOddRatio < focus) ways.emplace_back("less sharp");
    if (ways.empty()) continue;
    words +=
        fmt::format("{} is much {} than most of the others.\n", printable(photograph.name), fmt::join(ways, " and "));
  }
  return words.empty() ? words : '\n' + words;
}

}  // namespace

void check_photographs(std::span<const ImageFile> images, const CaptureOptions& options,
                       const std::optional<std::filesystem::path>& folder, const SurveyOutput& output) {
  if (folder) prepare_output_folder(*folder);
  const auto check = [&](const ImageFile&, const std::string& name, const cv::Mat& frame) {
    Photograph photograph{name, frame.size(), features::measure_capture(frame, options.find_part)};
    if (folder) write_file(place_below(*folder, name + ".check.jpg"), encode_jpeg(check_picture(frame, photograph)));
    return photograph;
  };
  std::vector<Photograph> photographs;
  survey_pages(images, options, output, check, [&](const Photograph& photograph) {
    output.write(photograph_in_words(photograph) + '\n');
    photographs.push_back(photograph);
  });
  output.write(oddities_in_words(photographs));
}

}  // namespace kilnsight
