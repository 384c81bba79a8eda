#include "detect/strokes.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <utility>

namespace kilnsight {
namespace {

constexpr float kLongestGap = 24;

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
    const auto middle_near = [&](cv::Point end, float reach) {
      cv::Point3f sum;
      for (const cv::Point cell : cells)
        sum += squared_gap(cell, end) <= reach * reach ? cv::Point3f(cell.x, cell.y, 1) : cv::Point3f();
      return cv::Point2f(sum.x, sum.y) / sum.z;
    };
    const cv::Point first = farthest(cells.front());
    const std::array tips{first, farthest(first)};
    length = static_cast<float>(cv::norm(tips[1] - tips[0])) + 1;
    thin = length >= 5 && static_cast<float>(cells.size()) / length <= std::min(5.0F, length / 2.5F);
    for (int end = 0; end < 2; ++end) {
      ends.at(end) = middle_near(tips.at(end), 2);
      const cv::Point2f outwards = ends.at(end) - middle_near(tips.at(end), kLongestGap + 8);
      thin = thin && cv::norm(outwards) > 0.5;
      headings.at(end) = thin ? outwards / cv::norm(outwards) : cv::Point2f();
    }
  }

  // How badly `other` continues this stroke, if it does at all.
  std::optional<double> misfit(const Stroke& other) const {
    if (!thin || other.length > length || (!other.thin && other.length >= 5)) return std::nullopt;
    std::optional<double> least;
    for (int pair = 0; pair < 4; ++pair) {
      const cv::Point2f heading = headings.at(pair / 2);
      const cv::Point2f leap = other.ends.at(pair % 2) - ends.at(pair / 2);
      const float gap = heading.dot(leap);
      const double aside = std::abs(heading.cross(leap));
      const double turn = other.thin ? 1 + heading.dot(other.headings.at(pair % 2)) : 0;
      if (gap < -1 || gap > std::min(kLongestGap, 1.5F * length) || aside > 1.5 + 0.2 * gap || turn > 0.06) continue;
      least = std::min(least.value_or(1e9), 0.3 * gap + aside + 50 * turn);
    }
    return least;
  }
};

// Whether the cells around this one spread every way, and not along one line.
bool at_crossing(const cv::Mat1b& web, cv::Point cell) {
  constexpr int kReach = 6;
  const cv::Rect around =
      cv::Rect(cell.x - kReach, cell.y - kReach, 2 * kReach + 1, 2 * kReach + 1) & cv::Rect({}, web.size());
  const cv::Moments moments = cv::moments(web(around), true);
  const double across = (moments.mu20 + moments.mu02 - std::hypot(moments.mu20 - moments.mu02, 2 * moments.mu11)) / 2;
  return across / moments.m00 > 2.5;
}

// Where one long scratch comes near another.
struct Crossing {
  int other;
  /// Along the line from the scratch's first end to its last, in cells.
  float place;
};

float place_along(const Stroke& stroke, cv::Point cell) {
  return (cv::Point2f(cell) - stroke.ends[0]).dot(stroke.ends[1] - stroke.ends[0]) / stroke.length;
}

std::vector<std::vector<Crossing>> find_crossings(const std::vector<Cells>& scratches,
                                                  const std::vector<Stroke>& strokes, cv::Size grid) {
  constexpr int kNear = 4;
  constexpr float kLong = 30;
  std::vector<int> long_ones;
  for (int k = 0; k < std::ssize(strokes); ++k) {
    if (strokes[k].thin && strokes[k].length >= kLong) long_ones.push_back(k);
  }
  std::vector<std::vector<Crossing>> crossings(scratches.size());
  if (long_ones.size() < 3) return crossings;
  cv::Mat1i owners(grid, -1);
  for (const int k : long_ones) {
    for (const cv::Point cell : scratches[k]) owners(cell) = k;
  }
  for (const int k : long_ones) {
    for (const cv::Point cell : scratches[k]) {
      const cv::Rect near(cell.x - kNear, cell.y - kNear, 2 * kNear + 1, 2 * kNear + 1);
      for (const int other : owners(near & cv::Rect({}, grid))) {
        if (other >= 0 && other != k) crossings[k].push_back({other, place_along(strokes[k], cell)});
      }
    }
  }
  return crossings;
}

std::vector<Cells> cut_at(std::vector<Crossing> crossings, const Cells& scratch, const Stroke& stroke) {
  constexpr float kShortestStretch = 12;
  std::ranges::sort(crossings, {}, &Crossing::place);
  std::vector<float> cuts{0};
  for (const Crossing& crossing : crossings) {
    if (crossing.place > cuts.back() + kShortestStretch && crossing.place < stroke.length - kShortestStretch)
      cuts.push_back(crossing.place + 2);
  }
  std::vector<Cells> stretches(cuts.size());
  for (const cv::Point cell : scratch) {
    stretches[std::upper_bound(cuts.begin() + 1, cuts.end(), place_along(stroke, cell)) - cuts.begin() - 1].push_back(
        cell);
  }
  std::erase(stretches, Cells());
  return stretches;
}

}  // namespace

std::vector<Cells> touching_cells(const cv::Mat& marked, cv::Point origin) {
  cv::Mat reached;
  cv::dilate(marked, reached, cv::Mat::ones(2, 2, CV_8U));
  cv::Mat1i labels;
  std::vector<Cells> groups(cv::connectedComponents(reached, labels) - 1);
  Cells cells;
  cv::findNonZero(marked, cells);
  for (const cv::Point cell : cells) groups[labels(cell) - 1].push_back(cell + origin);
  return groups;
}

std::vector<Cells> split_at_crossings(const Cells& web) {
  constexpr std::size_t kLeastBranch = 12;
  const cv::Rect box = cv::boundingRect(web);
  if (web.size() < 8 * kLeastBranch || 4 * std::ssize(web) > box.area()) return {web};
  cv::Mat1b whole(box.size(), 0);
  for (const cv::Point cell : web) whole(cell - box.tl()) = 255;
  cv::Mat1b straight(box.size(), 0);
  for (const cv::Point cell : web) straight(cell - box.tl()) = at_crossing(whole, cell - box.tl()) ? 0 : 255;
  std::vector<Cells> branches = touching_cells(straight, box.tl());
  std::erase_if(branches, [](const Cells& branch) { return branch.size() < kLeastBranch; });
  if (branches.size() < 3 || 2 * cv::countNonZero(straight) < std::ssize(web)) return {web};

  // The crossings go to the nearest scratch, so that no evidence is lost.
  cv::Mat1i owners(box.size(), -1);
  Cells frontier;
  for (int branch = 0; branch < std::ssize(branches); ++branch) {
    for (const cv::Point cell : branches[branch]) owners(frontier.emplace_back(cell - box.tl())) = branch;
  }
  for (std::size_t next = 0; next < frontier.size(); ++next) {
    for (int step = 0; step < 25; ++step) {
      const cv::Point cell = frontier[next] + cv::Point(step % 5 - 2, step / 5 - 2);
      if (!box.contains(cell + box.tl()) || whole(cell) == 0 || owners(cell) >= 0) continue;
      owners(cell) = owners(frontier[next]);
      branches[owners(cell)].push_back(cell + box.tl());
      frontier.push_back(cell);
    }
  }
  return branches;
}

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

void cut_webs(std::vector<Cells>& scratches, cv::Size grid) {
  const std::vector<Stroke> strokes(scratches.begin(), scratches.end());
  const std::vector<std::vector<Crossing>> crossings = find_crossings(scratches, strokes, grid);
  const auto meets_several = [&](int k) {
    return std::ranges::any_of(crossings[k],
                               [&](const Crossing& each) { return each.other != crossings[k].front().other; });
  };
  std::vector<Cells> pieces;
  for (int k = 0; k < std::ssize(scratches); ++k) {
    if (!crossings[k].empty() && (meets_several(k) || meets_several(crossings[k].front().other))) {
      std::ranges::move(cut_at(crossings[k], scratches[k], strokes[k]), std::back_inserter(pieces));
    } else {
      pieces.push_back(std::move(scratches[k]));
    }
  }
  scratches = std::move(pieces);
}

}  // namespace kilnsight
