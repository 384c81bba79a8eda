#include "detect/strokes.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace kilnsight {
namespace {

// In cells.
struct StrokeOptions {
  /// A shorter piece is a fleck, with no direction. A stroke is no wider than this either, nor than a share of its
  /// length.
  float least_length = 5;
  float most_width_share = 0.4F;
  /// The longest gap that is bridged, as such and as a multiple of the stroke's length.
  float longest_gap = 24;
  float longest_relative_gap = 1.5F;
  /// How far aside the next piece may start: this, and this share of the gap.
  double aside = 1.5;
  double aside_by_gap = 0.2;
  /// One less the cosine of the sharpest turn, which is 20 degrees.
  double sharpest_turn = 0.06;
};
constexpr StrokeOptions kStrokes;

int squared_gap(cv::Point a, cv::Point b) { return (a - b).dot(a - b); }

// A long, thin piece, or a fleck too small to have a direction.
struct Stroke {
  std::array<cv::Point2f, 2> ends;
  /// Outwards at each end; a scratch may curve.
  std::array<cv::Point2f, 2> headings;
  float length = 0;
  bool thin = false;

  explicit Stroke(const Cells& cells) {
    const auto farthest = [&](cv::Point from) {
      return std::ranges::max(cells, {}, [&](cv::Point cell) { return squared_gap(cell, from); });
    };
    const auto middle_near = [&](cv::Point end, float radius) {
      cv::Point3f sum;
      for (const cv::Point cell : cells)
        sum += squared_gap(cell, end) <= radius * radius ? cv::Point3f(cell.x, cell.y, 1) : cv::Point3f();
      return cv::Point2f(sum.x, sum.y) / sum.z;
    };
    const cv::Point first = farthest(cells.front());
    const std::array tips{first, farthest(first)};
    length = static_cast<float>(cv::norm(tips[1] - tips[0])) + 1;
    thin = length >= kStrokes.least_length && static_cast<float>(cells.size()) / length <=
                                                  std::min(kStrokes.least_length, length * kStrokes.most_width_share);
    for (int end = 0; end < 2; ++end) {
      ends.at(end) = middle_near(tips.at(end), 2);
      const cv::Point2f outwards = ends.at(end) - middle_near(tips.at(end), kStrokes.longest_gap * 4 / 3);
      thin = thin && cv::norm(outwards) > 0.5;
      headings.at(end) = thin ? outwards / cv::norm(outwards) : cv::Point2f();
    }
  }

  // How badly `other` continues this stroke, if it does at all.
  std::optional<double> misfit(const Stroke& other) const {
    if (!thin || other.length > length || (!other.thin && other.length >= kStrokes.least_length)) return std::nullopt;
    std::optional<double> least;
    for (int pair = 0; pair < 4; ++pair) {
      const cv::Point2f heading = headings.at(pair / 2);
      const cv::Point2f leap = other.ends.at(pair % 2) - ends.at(pair / 2);
      const float gap = heading.dot(leap);
      const double aside = std::abs(heading.cross(leap));
      const double turn = other.thin ? 1 + heading.dot(other.headings.at(pair % 2)) : 0;
      if (gap < -1 || gap > std::min(kStrokes.longest_gap, kStrokes.longest_relative_gap * length) ||
          aside > kStrokes.aside + kStrokes.aside_by_gap * gap || turn > kStrokes.sharpest_turn)
        continue;
      least = std::min(least.value_or(1e9), 0.3 * gap + aside + 50 * turn);
    }
    return least;
  }
};

}  // namespace

void join_strokes(std::vector<Cells>& pieces) {
  std::ranges::stable_sort(pieces, std::greater(), &Cells::size);
  std::vector<Stroke> strokes(pieces.begin(), pieces.end());
  for (std::size_t piece = 0; piece < pieces.size();) {
    std::optional<std::pair<double, std::size_t>> best;
    for (std::size_t other = 0; other < pieces.size() && !pieces[piece].empty(); ++other) {
      const auto misfit =
          other == piece || pieces[other].empty() ? std::nullopt : strokes[piece].misfit(strokes[other]);
      if (misfit && (!best || *misfit < best->first)) best = {*misfit, other};
    }
    if (!best) {
      ++piece;
      continue;
    }
    std::ranges::copy(std::exchange(pieces[best->second], {}), std::back_inserter(pieces[piece]));
    strokes[piece] = Stroke(pieces[piece]);
  }
  std::erase_if(pieces, [](const Cells& piece) { return piece.empty(); });
}

}  // namespace kilnsight
