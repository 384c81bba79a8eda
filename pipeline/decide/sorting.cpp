#include "decide/sorting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "checks/observation.hpp"
#include "kilnsight/fuzzy/bands.hpp"

namespace kilnsight {
namespace {

std::optional<std::string> calibre_of(const features::PartSize& size, const SizeOptions& options) {
  const auto found = std::ranges::find_if(options.calibres, [length = size.length()](const Calibre& calibre) {
    return length >= calibre.least && length <= calibre.most;
  });
  return found == options.calibres.end() ? std::nullopt : std::optional(found->name);
}

// Empty if the shade is certain enough to box by.
std::string doubt_of(const Shade& shade, const RoutingOptions& routing) {
  if (shade.memberships.size() < 2) return "";
  std::vector<Membership> ranked = shade.memberships;
  std::ranges::stable_sort(ranked, std::greater(), &Membership::degree);
  const fuzzy::Band band = fuzzy::Bands{routing.automatic_above, routing.ambiguous_below}.of(ranked[0].degree);
  if (band == fuzzy::Band::automatic) return "";
  return fmt::format(fmt::runtime(band == fuzzy::Band::review ? "it leans to shade {} ({:.2f}), but may be {} ({:.2f})"
                                                              : "it lies between shades {} ({:.2f}) and {} ({:.2f})"),
                     ranked[0].class_name, ranked[0].degree, ranked[1].class_name, ranked[1].degree);
}

}  // namespace

std::optional<Deviation> sort_part(std::span<const Evidence* const> frames, const Recipe& recipe, Record& record) {
  // The record shows the frame that is out of tolerance, if one is.
  std::vector<const Evidence*> ordered(frames.begin(), frames.end());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [](const Evidence* frame) { return frame->deviation.has_value(); });
  std::optional<Deviation> doubt;
  for (const Evidence* frame : ordered) {
    if (!record.face) record.face = frame->face;
    if (!record.size && frame->part_size) record.size = frame->part_size->scaled(gauging_scale(recipe.capture));
    if (!record.shade) record.shade = frame->shade;
    if (!frame->shade || doubt) continue;
    std::string words = doubt_of(*frame->shade, recipe.routing);
    if (words.empty() && frame->shade->name() != record.shade->name()) words = "its views are of different shades";
    if (!words.empty()) doubt = {Reason::shade, words};
  }
  if (ordered.empty() || (recipe.size.calibres.empty() && !recipe.size.nominal)) return doubt;
  if (!record.size)
    return Deviation{Reason::size, "its size cannot be measured, since it is no whole rectangle on a background"};
  record.calibre = calibre_of(*record.size, recipe.size);
  if (record.calibre || recipe.size.calibres.empty()) return doubt;
  return Deviation{Reason::size,
                   fmt::format("its length of {:.2f} {} is in no calibre", record.size->length(), record.unit)};
}

void give_grade(const GradingOptions& grading, Record& record) {
  const bool sold = record.route == Route::accept;
  if (grading.grades.empty() || !(sold || record.route == Route::reject)) return;
  for (const std::string& grade : grading.grades) {
    const bool concluded = std::ranges::count(record.rules, grade, &FiredRule::grade) > 0;
    if (concluded && grading.sells(grade) == sold) record.grade = grade;
  }
  if (!record.grade) record.grade = grading.usual_grade(sold);
}

Position position_on(const cv::RotatedRect& pose, const Finding& finding) {
  if (pose.size.empty()) return {};
  const cv::Point2d across(std::cos(pose.angle * CV_PI / 180), std::sin(pose.angle * CV_PI / 180));
  const auto upright = [&](cv::Point2d point) {
    const cv::Point2d from_centre = point - cv::Point2d(pose.center);
    return cv::Point2d(from_centre.dot(across), across.cross(from_centre));
  };
  const cv::Size2d half = cv::Size2d(pose.size) / 2.0;
  const cv::Point2d peak = upright(finding.peak);
  // A crack that runs in from the edge is where it gets nearest to the centre.
  const cv::Rect2d box = finding.box;
  const cv::Point2d inmost = upright(
      {std::clamp<double>(pose.center.x, box.x, box.br().x), std::clamp<double>(pose.center.y, box.y, box.br().y)});
  const cv::Point2d inset(std::max(0.0, half.width - std::abs(inmost.x)),
                          std::max(0.0, half.height - std::abs(inmost.y)));
  return {.across = 0.5 + peak.x / pose.size.width,
          .down = 0.5 + peak.y / pose.size.height,
          .zone = 1 - std::min(inset.x / half.width, inset.y / half.height),
          .edge_distance = std::min(inset.x, inset.y),
          .corner_distance = cv::norm(inset)};
}

}  // namespace kilnsight
