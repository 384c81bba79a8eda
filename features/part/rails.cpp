#include "part/rails.hpp"

#include <algorithm>
#include <cmath>

#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {
namespace {

// As shares of the frame's width. Anything wider may be a part that runs out of the frame.
constexpr double kWidestRail = 0.2;
constexpr double kMostCovered = 0.5;

// `one` and `other` are two opposite borders of the thumbnail.
void add_rails(const cv::Mat3f& one, const cv::Mat3f& other, bool upright, const cv::Vec3f& background, float contrast,
               std::vector<Rail>& rails) {
  const auto count = static_cast<int>(one.total());
  const auto stands_out = [&](const cv::Mat3f& end, int line) {
    return colour_distance(end(line), background) > contrast;
  };
  std::vector<Rail> found;
  int covered = 0;
  for (int line = 0; line < count; ++line) {
    Rail rail{upright, {line, line}};
    int shared = 0;
    // A rail that is a little askew meets the two borders at slightly different places.
    for (; line < count && (stands_out(one, line) || stands_out(other, line)); ++line) {
      const bool both = stands_out(one, line) && stands_out(other, line);
      shared += both ? 1 : 0;
      rail.colours.push_back(both ? (one(line) + other(line)) / 2 : stands_out(one, line) ? one(line) : other(line));
    }
    rail.lines.end = line;
    covered += rail.lines.size();
    if (3 * shared > rail.lines.size() && rail.lines.size() < kWidestRail * count) found.push_back(std::move(rail));
  }
  if (covered < kMostCovered * count) rails.insert(rails.end(), found.begin(), found.end());
}

}  // namespace

float Rail::distance(cv::Point point, const cv::Vec3f& colour) const {
  // The rail's own edge may lie anywhere within a neighbouring line.
  const int line = (upright ? point.x : point.y) - lines.start;
  float least = HUGE_VALF;
  for (int near = std::max(0, line - 1); near <= std::min(lines.size() - 1, line + 1); ++near)
    least = std::min(least, colour_distance(colour, colours[near]));
  return least;
}

void Rail::bridge(cv::Mat1b& part) const {
  const auto strip = [&](int first, int last) {
    return upright ? part.colRange(first, last) : part.rowRange(first, last);
  };
  const int before = lines.start - 2;
  const int after = lines.end + 1;
  if (before < 0 || after >= (upright ? part.cols : part.rows)) return;
  const cv::Mat spanned = strip(before, before + 1) & strip(after, after + 1);
  for (int line = before + 1; line < after; ++line) strip(line, line + 1).setTo(255, spanned);
}

std::vector<Rail> find_rails(const cv::Mat3f& thumbnail, const cv::Vec3f& background, float contrast) {
  std::vector<Rail> rails;
  add_rails(thumbnail.row(0), thumbnail.row(thumbnail.rows - 1), true, background, contrast, rails);
  add_rails(thumbnail.col(0), thumbnail.col(thumbnail.cols - 1), false, background, contrast, rails);
  return rails;
}

}  // namespace kilnsight::features
