#include "checks/check.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

namespace kilnsight {
namespace {

using Checks = std::vector<Check>;
using Value = std::optional<double>;
using Seen = const Observation&;
using Known = const References&;
using enum Check::Stage;
using enum Check::Unit;
using enum Margin::Sides;

void add(Checks& checks, std::string name, Check::Stage stage, Reason reason, Check::Unit unit, std::string words,
         Margin margin, decltype(Check::measure) measure, decltype(Check::particulars) particulars = {}) {
  checks.push_back(
      {std::move(name), stage, reason, unit, std::move(words), margin, std::move(measure), std::move(particulars)});
}

Value value_if(bool applies, double value) { return applies ? Value(value) : std::nullopt; }

double area_of(Seen seen) { return cv::contourArea(seen.capture.outline.corners); }

bool shows_usual_part(Seen seen, Known known) {
  constexpr double kUsualRatio = 1.3;
  return seen.capture.outline.whole() && area_of(seen) < known.part_area * kUsualRatio &&
         area_of(seen) > known.part_area / kUsualRatio;
}

// More than the faint cast that saving a grey scene in colour can give.
bool is_coloured(const features::ColourHistogram& colours) {
  const auto [least, most] = std::minmax({0.0F, colours.redness, colours.blueness});
  return most - least > 0.05;
}

void add_frame_checks(Checks& checks) {
  add(
      checks, "blank_lines", capture, Reason::damaged_frame, flag, "{} blank, as after lost packets", {},
      [](Seen seen, Known) { return seen.integrity.blank.has_value(); },
      [](Seen seen, Known) { return lines_in_words(seen.integrity.blank.value(), seen.origin); });
  add(
      checks, "repeated_lines", capture, Reason::damaged_frame, flag, "{} copied from elsewhere in the frame", {},
      [](Seen seen, Known) { return seen.integrity.repeated.has_value(); },
      [](Seen seen, Known) { return lines_in_words(seen.integrity.repeated.value(), seen.origin); });
  add(checks, "no_background", capture, Reason::no_part, flag, "no part stands out from the background", {},
      [](Seen seen, Known) { return !seen.capture.outline.on_background; });
  add(checks, "cut_part", capture, Reason::no_part, flag, "the part runs out of the frame", {},
      [](Seen seen, Known) { return !seen.capture.outline.whole(); });
  add(
      checks, "frame_size", capture, Reason::damaged_frame, flag, "the frame is {} (see checks.frame_size)",
      {.ceiling = 0},
      [](Seen seen, Known known) { return !known.frame_sizes.fits(seen.size) && !shows_usual_part(seen, known); },
      [](Seen seen, Known known) {
        return fmt::format("{} x {} pixels; training allows {}", seen.size.width, seen.size.height,
                           known.frame_sizes.in_words());
      });
}

// Exposure cancels in the features, so these margins are wide.
void add_exposure_checks(Checks& checks) {
  add(checks, "brightness", capture, Reason::exposure, share, "brightness is {} of white",
      {.sides = both, .least = 1.6, .relative = true},
      [](Seen seen, Known) { return seen.capture.exposure.brightness; });
  add(checks, "pure_white", capture, Reason::exposure, share, "{} of the part is pure white",
      {.least = 0.03, .of_range = 1, .ceiling = 0.9}, [](Seen seen, Known) { return seen.capture.exposure.saturated; });
  add(checks, "pure_black", capture, Reason::exposure, share, "{} of the part is pure black",
      {.least = 0.2, .of_range = 1, .ceiling = 0.9}, [](Seen seen, Known) { return seen.capture.exposure.black; });
  add(checks, "focus", capture, Reason::blur, number, "focus is {}", {.sides = below, .least = 1.43, .relative = true},
      [](Seen seen, Known) { return seen.capture.exposure.focus; });
  add(checks, "edge_width", capture, Reason::blur, pixels, "the part's edge is {} wide",
      {.least = 1.9, .relative = true}, [](Seen seen, Known) {
        return value_if(seen.capture.exposure.edge_width > 0, seen.capture.exposure.edge_width);
      });
  add(checks, "grey", capture, Reason::unreadable, flag,
      "the image is grey, and the model was trained on colour images", {},
      [](Seen seen, Known) { return !seen.colour; });
}

void add_surface_checks(Checks& checks) {
  add(checks, "colour", surface, Reason::unfamiliar, flag,
      "the image is in colour, and the model was trained on grey images", {},
      [](Seen seen, Known known) { return !known.colour && is_coloured(seen.capture.histogram); });
  add(checks, "redness", surface, Reason::unfamiliar, number, "redness is {}", {.sides = neither},
      [](Seen seen, Known) { return seen.capture.histogram.redness; });
  add(checks, "blueness", surface, Reason::unfamiliar, number, "blueness is {}", {.sides = neither},
      [](Seen seen, Known) { return seen.capture.histogram.blueness; });
  add(checks, "grain", surface, Reason::unfamiliar, share, "the grain is {} of the brightness", {.sides = neither},
      [](Seen seen, Known) { return seen.capture.exposure.grain; });
  add(checks, "part_area", surface, Reason::unfamiliar, number, "the part covers {} pixels",
      {.sides = below, .least = 1.25, .of_range = 1, .relative = true}, [](Seen seen, Known) { return area_of(seen); });
  add(checks, "novelty", surface, Reason::unfamiliar, number,
      "the surface as a whole is unlike the training images, by {} standard deviations",
      {.least = 1.2, .of_range = 0.25, .relative = true, .floor = 7},
      [](Seen seen, Known known) { return known.surfaces.novelty(seen.signature); });
}

// Cells are judged by their neighbourhood, and only inside the outline. So they miss a straight break, a lump or a lost
// print, and cannot tell a blot from the print that belongs elsewhere.
void add_part_checks(Checks& checks) {
  add(checks, "loose_piece", part, Reason::unfamiliar, share, "another piece, {} of the part's size, lies beside it",
      {.least = 0.01, .of_range = 1, .ceiling = features::kSecondPart},
      [](Seen seen, Known) { return value_if(seen.capture.outline.whole(), seen.capture.outline.other_piece); });
  add(checks, "lump", part, Reason::unfamiliar, share, "something juts out along {} of the outline, or lies against it",
      {.least = 0.011, .of_range = 1},
      [](Seen seen, Known) { return value_if(seen.capture.outline.whole(), seen.capture.outline.surround); });
  add(checks, "outline", part, Reason::unfamiliar, share,
      "a piece may be missing: the outline is {} of its radius from any trained one", {.least = 0.01, .of_range = 1.5},
      [](Seen seen, Known known) {
        const features::Outline& outline = seen.capture.outline;
        return outline.whole() && known.outlines.supports.size() > 0 ? Value(known.outlines.gap(outline))
                                                                     : std::nullopt;
      });
  add(checks, "no_rectangle", part, Reason::unfamiliar, flag,
      "it cannot be measured as a rectangle, as the trained parts were", {},
      [](Seen seen, Known known) { return value_if(!known.part_size.empty(), !seen.gauging); });
  // Where good parts have soft streaks, no cell can tell a darker half from one more streak.
  add(checks, "uneven_light", part, Reason::unfamiliar, share, "one zone of the surface is {} darker than another",
      {.least = 1.1, .relative = true, .floor = 0.15},
      [](Seen seen, Known) { return seen.capture.exposure.unevenness; });
  for (std::size_t k = 0; const features::ColourBin& bin : features::kColourBins) {
    // Lighting can shade or tint a wide area a little, so a slight difference must cover far more to count.
    add(checks, std::string("colour_histogram/") + bin.words, part, Reason::unfamiliar, share,
        fmt::format("{{}} of the surface is {} than the rest", bin.words),
        {.sides = both, .least = bin.plain ? 0.0005 : 0.1, .of_range = 1},
        [k](Seen seen, Known) { return seen.capture.histogram.shares.at(k); });
    checks.back().marks = Check::Marks::by_area;
    ++k;
  }
}

}  // namespace

const std::vector<Check>& all_checks() {
  static const std::vector<Check> checks = [] {
    std::vector<Check> all;
    add_frame_checks(all);
    add_exposure_checks(all);
    for (const auto some : {gauging_checks, print_checks}) std::ranges::move(some(), std::back_inserter(all));
    add_surface_checks(all);
    add_part_checks(all);
    return all;
  }();
  return checks;
}

std::string lines_in_words(const features::LineRun& run, cv::Point origin) {
  const cv::Range lines = run.lines + (run.columns ? origin.x : origin.y);
  const char* line = run.columns ? "column" : "row";
  if (lines.size() == 1) return fmt::format("{} {} is", line, lines.start);
  return fmt::format("{}s {} to {} are", line, lines.start, lines.end - 1);
}

}  // namespace kilnsight
