#include "inspection/strokes.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <utility>

namespace kilnsight {
namespace {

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
    const auto middle_near = [&](cv::Point end, int reach) {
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
      const cv::Point2f outwards = ends.at(end) - middle_near(tips.at(end), 20);
      headings.at(end) = outwards / (cv::norm(outwards) + 1e-6);
    }
  }

  // How badly `other` continues this stroke, if it does at all.
  std::optional<double> misfit(const Stroke& other) const {
    constexpr float kLongestGap = 24;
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
  // Two scratches can be followed through their crossing; among more, which continues which is a guess.
  if (branches.size() <= 4) join_strokes(branches);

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

}  // namespace kilnsight
