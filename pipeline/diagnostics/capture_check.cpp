#include <fmt/format.h>

#include "base/files.hpp"
#include "base/outputs.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "checks/observation.hpp"
#include "diagnostics/each_page.hpp"
#include "diagnostics/photograph.hpp"
#include "io/images/encoders.hpp"
#include "kilnsight/features/capture.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "report/pictures/canvas.hpp"

namespace kilnsight {
namespace {

// Advice only: a model takes its limits from its own training images.
constexpr double kMostClipped = 0.01;
constexpr double kNoticedPiece = 0.05;

constexpr double kDimmest = 0.15;
constexpr double kSoftestFocus = 0.15;
constexpr double kWidestEdge = 6;
/// Half of what catalogues allow a tile.
constexpr double kNoticedBow = 0.0025;
/// How far one photograph may be from the median of the set.
constexpr double kOddRatio = 1.5;

/// A lens bows all sides the same way, and a tile seldom does.
std::string advice_on_lens(const features::PartSize& size) {
  double bow = 0;
  for (int side = 0; side < 4; ++side) bow += size.straightness.at(side) / size.sides.at(side) / 4;
  if (std::abs(bow) < kNoticedBow) return "";
  return fmt::format("Its sides bow {} by {} of their length: to measure size, run `kilnsight calibrate`.",
                     bow > 0 ? "out" : "in", wording::percent(std::abs(bow)));
}

bool looks_blurred(const Photograph& photograph) {
  const features::Exposure& exposure = photograph.capture.exposure;
  return exposure.edge_width > 0 ? exposure.edge_width > kWidestEdge : exposure.focus < kSoftestFocus;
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
  if (const auto soft = std::ranges::count_if(photographs, looks_blurred); 2 * soft > std::ssize(photographs)) {
    words +=
        wording::wrapped(fmt::format("{} of the {} look blurred. You can still train on them if the smallest defect "
                                     "that matters shows in the pictures.",
                                     soft, photographs.size()));
  }
  return words.empty() ? words : '\n' + words;
}

}  // namespace

std::vector<std::string> advice_on(const Photograph& photograph) {
  const auto& [outline, exposure, histogram] = photograph.capture;
  std::vector<std::string> advice;
  if (!photograph.mosaic_advice.empty()) advice.push_back(photograph.mosaic_advice);
  if (outline.cut)
    advice.emplace_back(
        "The outline runs out of the frame: move the camera, or leave out what touches it with capture.region.");
  if (outline.faint()) {
    advice.emplace_back("The part hardly stands out, so its outline may stray: use a darker or a brighter background.");
  } else if (outline.leaves_much_out()) {
    advice.emplace_back(
        "The outline leaves out a border or another part, so a model of such images inspects the whole frame.");
  } else if (outline.other_piece > kNoticedPiece) {
    advice.emplace_back("Another piece lies beside the part: clear it away, or photograph one part at a time.");
  }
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
  if (looks_blurred(photograph)) {
    advice.emplace_back("It looks blurred: focus, or shorten the exposure if the part moves.");
  }
  if (photograph.gauging && !photograph.calibrated) advice.push_back(advice_on_lens(photograph.gauging->size));
  std::erase(advice, "");
  return advice;
}

Photograph measure_photograph(const std::string& name, const cv::Mat& frame, const CaptureOptions& options) {
  Photograph photograph{name, frame.size(), features::measure_capture(frame, options.find_part),
                        advice_on_mosaic(frame)};
  photograph.gauging =
      features::gauge_part(frame, photograph.capture, {geometry_of(options), options.region.value_or(cv::Rect()).tl()});
  photograph.calibrated = geometry_of(options) != nullptr;
  return photograph;
}

std::string photograph_in_words(const Photograph& photograph) {
  const auto& [outline, exposure, histogram] = photograph.capture;
  std::string words =
      fmt::format("{}: {}x{}, {}, brightness {:.0f}%, focus {:.2f}", printable(photograph.name), photograph.size.width,
                  photograph.size.height, outline.on_background ? "part on a background" : "all surface",
                  100 * exposure.brightness, exposure.focus);
  if (exposure.edge_width > 0) words += fmt::format(", edge {:.1f} px wide", exposure.edge_width);
  if (const auto& gauging = photograph.gauging)
    words += fmt::format(", part {:.1f} by {:.1f} {}", gauging->size.length(), gauging->size.width(),
                         photograph.calibrated ? "mm" : "px");
  const std::vector<std::string> advice = advice_on(photograph);
  return advice.empty() ? words + ". Fine." : fmt::format("{}. {}", words, fmt::join(advice, " "));
}

void check_photographs(std::span<const ImageFile> images, const CaptureOptions& options,
                       const std::optional<std::filesystem::path>& folder, const DiagnosticsOutput& output) {
  if (folder) prepare_output_folder(*folder);
  const auto check = [&](const ImageFile&, const std::string& name, const cv::Mat& frame) {
    Photograph photograph = measure_photograph(name, frame, options);
    if (folder) write_file(place_below(*folder, name + ".check.jpg"), encode_jpeg(check_picture(frame, photograph)));
    return photograph;
  };
  std::vector<Photograph> photographs;
  for_each_page(images, options, output, check, [&](const Photograph& photograph) {
    output.write(photograph_in_words(photograph) + '\n');
    photographs.push_back(photograph);
  });
  output.write(oddities_in_words(photographs));
}

}  // namespace kilnsight
