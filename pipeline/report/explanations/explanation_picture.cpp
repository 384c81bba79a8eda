#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/pipeline/explain.hpp"
#include "report/explanations/region_words.hpp"
#include "report/explanations/view_frames.hpp"
#include "report/pictures/canvas.hpp"
#include "report/pictures/pictures.hpp"

namespace kilnsight {
namespace {

using canvas::kLineHeight;
using canvas::kMargin;

constexpr int kSheetWidth = 1200;
constexpr int kOverviewSide = 520;
constexpr int kSheetCloseUp = 200;
constexpr int kSheetPatch = 120;
/// Each block is drawn on this much room, then cut to what it used.
const cv::Size kBlockRoom(kSheetWidth, 900);

cv::Mat used_part(const cv::Mat& block, int bottom) { return block.rowRange(0, std::min(bottom, block.rows)); }

/// Draws just outside the box, so as not to hide the defect. `shown` is the area of the frame that the picture shows.
cv::Rect outline_box(cv::Mat& picture, cv::Rect box, cv::Rect shown, const cv::Scalar& colour) {
  const double scale = 1.0 * picture.cols / shown.width;
  const cv::Point gap(4, 4);
  const cv::Rect drawn((box.tl() - shown.tl()) * scale - gap, (box.br() - shown.tl()) * scale + gap);
  cv::rectangle(picture, drawn, colour);
  return drawn;
}

void blend_heat(cv::Mat& picture, const cv::Mat& overlay) {
  if (overlay.empty()) return;
  cv::Mat_<cv::Vec4b> stretched;
  cv::resize(overlay, stretched, picture.size());
  picture.forEach<cv::Vec3b>([&](cv::Vec3b& pixel, const int* at) {
    const cv::Vec4b heat = stretched(at[0], at[1]);
    for (int channel = 0; channel < 3; ++channel) pixel[channel] += (heat[channel] - pixel[channel]) * heat[3] / 255;
  });
}

cv::Mat marked_view(const Inspector& inspector, const InspectedPart& inspected, const Evidence& view) {
  const cv::Mat frame = read_view_frame(inspector, inspected.part, view);
  if (frame.empty()) return {};
  cv::Mat picture = canvas::fitted(viewable(frame, kOverviewSide), {kOverviewSide, kOverviewSide});
  blend_heat(picture, heat_overlay(inspector, view, kOverviewSide));
  const Record& record = inspected.record;
  const std::vector<std::size_t> explained = explained_regions(record);
  for (std::size_t index = 0; index < record.regions.size(); ++index) {
    const Region& region = record.regions[index];
    if (!lies_in(region, view)) continue;
    const cv::Scalar colour = region.tolerated ? canvas::kBlue : canvas::kRed;
    const cv::Rect drawn = outline_box(picture, region.finding.box, {{}, frame.size()}, colour);
    if (std::ranges::count(explained, index) == 0) continue;
    const std::string number = std::to_string(index + 1);
    const int width = 6 + 10 * static_cast<int>(number.size());
    const cv::Rect tag(std::max(0, drawn.x - width), std::max(0, drawn.y - 12), width, 20);
    cv::rectangle(picture, tag, colour, cv::FILLED);
    canvas::write(picture, number, tag.tl() + cv::Point(3, 0), tag.width, cv::Scalar::all(255));
  }
  return picture;
}

cv::Mat verdict_block(const Inspector& inspector, const InspectedPart& inspected) {
  const Record& record = inspected.record;
  cv::Mat block = canvas::blank(kBlockRoom);
  const auto views = views_by_interest(inspected);
  const cv::Mat picture = views.empty() ? cv::Mat() : marked_view(inspector, inspected, *views.front());
  canvas::paste(block, picture, {kMargin, kMargin});

  const int left = picture.cols + 2 * kMargin;
  const int width = kSheetWidth - left - kMargin;
  int y = canvas::write(block, record.part, {left, kMargin}, width, canvas::kSoftInk);
  y = canvas::write(block, explain_route(inspector, record), {left, y}, width) + kLineHeight / 2;
  for (const std::string& rule : rules_in_words(record)) {
    y = canvas::write(block, rule, {left, y}, width, canvas::kBlue) + kLineHeight / 2;
  }
  if (!record.memberships.empty()) {
    y = canvas::write(block, "Memberships (degrees, not probabilities)", {left, y}, width, canvas::kSoftInk);
  }
  for (const auto& [name, degree] : record.memberships) {
    canvas::bar(block, {left, y + 6, 240, 10}, degree, name == "good" ? canvas::kGreen : canvas::kRed);
    y = canvas::write(block, fmt::format("{:.2f} {}", degree, name), {left + 252, y}, width - 252);
  }
  return used_part(block, std::max(y, kMargin + picture.rows) + kMargin);
}

int draw_prototypes(cv::Mat& block, const Model& model, const Region& region, cv::Point corner) {
  if (region.finding.prototypes.empty()) return corner.y;
  corner.y = canvas::write(block, "Nearest prototypes", corner, kSheetWidth, canvas::kSoftInk);
  int bottom = corner.y;
  for (const PrototypeMatch& match : explained_prototypes(region)) {
    const Prototype& prototype = model.prototypes().at(match.prototype);
    if (!prototype.patch.empty())
      canvas::paste(block, canvas::fitted(prototype.patch, {kSheetPatch, kSheetPatch}), corner);
    const std::string name = prototype.synthetic ? "synthetic" : model.classes().at(prototype.label);
    const int below = canvas::write(block, name, corner + cv::Point(0, kSheetPatch + 2), kSheetPatch);
    bottom =
        std::max(bottom, canvas::write(block, fmt::format("{:.2f}", match.membership), {corner.x, below}, kSheetPatch));
    corner.x += kSheetPatch + 10;
  }
  return bottom;
}

int draw_features(cv::Mat& block, const Region& region, cv::Point corner) {
  if (region.finding.features.empty()) return corner.y;
  const int width = kSheetWidth - corner.x - kMargin;
  int y = canvas::write(block, "What sets it apart (standard deviations from good)", corner, width, canvas::kSoftInk);
  for (const FeatureWeight& feature : explained_features(region)) {
    y = canvas::write(block, fmt::format("{} ({:+.1f})", feature.meaning, feature.deviation), {corner.x, y}, width);
    canvas::bar(block, {corner.x, y, width, 6}, feature.share, canvas::kBlue);
    y += 14;
  }
  return y;
}

cv::Mat region_block(const Inspector& inspector, const InspectedPart& inspected, const Region& region,
                     std::size_t number) {
  cv::Mat block = canvas::blank(kBlockRoom);
  cv::line(block, {kMargin, 0}, {kSheetWidth - kMargin, 0}, canvas::kPale, 3);
  const std::string heading = fmt::format("Region {}: {} {:.2f}. {}", number, region.class_name, region.membership,
                                          region_in_words(inspected.record, region));
  const int top = canvas::write(block, heading, {kMargin, 12}, kSheetWidth - 2 * kMargin) + 6;

  const auto view = std::ranges::find_if(inspected.views, [&](const Evidence& one) { return lies_in(region, one); });
  const cv::Mat frame = view == inspected.views.end() ? cv::Mat() : read_view_frame(inspector, inspected.part, *view);
  if (!frame.empty()) {
    const cv::Rect box = region.finding.box;
    cv::Mat picture = canvas::fitted(close_up(frame, box, kSheetCloseUp), {kSheetCloseUp, kSheetCloseUp});
    outline_box(picture, box, close_up_area(box, frame.size()), canvas::kRed);
    canvas::paste(block, picture, {kMargin, top});
  }
  const int left = kSheetCloseUp + 2 * kMargin;
  const int bottom = std::max({top + kSheetCloseUp, draw_prototypes(block, inspector.model(), region, {left, top}),
                               draw_features(block, region, {left + 3 * (kSheetPatch + 10) + kMargin, top})});
  return used_part(block, bottom + kMargin);
}

}  // namespace

cv::Mat explanation_picture(const Inspector& inspector, const InspectedPart& inspected) {
  cv::Mat sheet = verdict_block(inspector, inspected).clone();
  for (const std::size_t index : explained_regions(inspected.record)) {
    sheet.push_back(region_block(inspector, inspected, inspected.record.regions[index], index + 1));
  }
  return sheet;
}

}  // namespace kilnsight
