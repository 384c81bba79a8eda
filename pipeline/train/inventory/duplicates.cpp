#include "train/inventory/duplicates.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "train/inventory/groups.hpp"

namespace kilnsight {
namespace {

/// Tiles with one face of a printed stone pattern reach 0.4.
constexpr float kLeastLikeness = 0.45F;

/// Likeness that a shared print cannot explain.
constexpr float kCertainLikeness = 0.9F;

/// Frames farther apart in the data set are not compared, or the time would grow with the square of its size.
constexpr int kFarthestShot = 5000;

struct FramePair {
  int first = 0;
  int second = 0;
  float likeness = 0;
};

/// Each frame with those nearest in layout: all of them in a small set, a dozen in a large one.
std::vector<FramePair> candidate_pairs(std::span<const Fingerprint> prints) {
  const int count = static_cast<int>(prints.size());
  const std::size_t wanted = std::max(12, 10'000 / count);
  std::vector<std::vector<int>> nearest(count);
  tbb::parallel_for(0, count, [&](int i) {
    std::vector<std::pair<float, int>> ranked;
    for (int j = std::max(0, i - kFarthestShot); j < std::min(count, i + kFarthestShot + 1); ++j) {
      if (j == i || !features::comparable(prints[i], prints[j])) continue;
      const auto* mine = prints[i].layout.ptr<float>();
      ranked.emplace_back(
          -std::transform_reduce(mine, mine + prints[i].layout.cols, prints[j].layout.ptr<float>(), 0.F), j);
    }
    const auto last = ranked.begin() + std::min(wanted, ranked.size());
    std::partial_sort(ranked.begin(), last, ranked.end());
    for (auto entry = ranked.begin(); entry != last; ++entry) nearest[i].push_back(entry->second);
  });

  std::vector<FramePair> pairs;
  for (int i = 0; i < count; ++i) {
    for (const int j : nearest[i]) {
      if (i < j || std::ranges::count(nearest[j], i) == 0) pairs.push_back({i, j});
    }
  }
  return pairs;
}

/// More frames than one part plausibly has shots are alike by their print, or by dust on the lens. Among those, only
/// pairs that stand well above the crowd stay. Returns whether any pair went.
bool thin_crowds(const std::vector<int>& groups, std::vector<FramePair>& pairs) {
  const std::size_t most_shots = std::clamp<std::size_t>(groups.size() / 3, 8, 20);
  std::vector<std::size_t> sizes(groups.size());
  for (const int group : groups) ++sizes[group];
  std::map<int, std::vector<float>> crowds;
  for (const FramePair& pair : pairs) {
    if (sizes[groups[pair.first]] > most_shots) crowds[groups[pair.first]].push_back(pair.likeness);
  }
  std::vector<float> least(groups.size());
  for (auto& [group, likenesses] : crowds) {
    std::ranges::sort(likenesses);
    const float usual = likenesses[likenesses.size() / 4];
    least[group] = std::min(kCertainLikeness, usual + (1 - usual) / 3);
  }
  return std::erase_if(pairs, [&](const FramePair& pair) { return pair.likeness < least[groups[pair.first]]; }) > 0;
}

}  // namespace

std::vector<int> group_shots(std::span<const Fingerprint> prints) {
  if (prints.empty()) return {};
  std::vector<FramePair> pairs = candidate_pairs(prints);
  tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
    pairs[i].likeness = features::fine_grain_likeness(prints[pairs[i].first], prints[pairs[i].second]);
  });
  std::erase_if(pairs, [](const FramePair& pair) { return pair.likeness < kLeastLikeness; });
  while (true) {
    Groups joined(prints.size());
    for (const FramePair& pair : pairs) joined.join(pair.first, pair.second);
    std::vector<int> groups = joined.numbers();
    if (!thin_crowds(groups, pairs)) return groups;
  }
}

}  // namespace kilnsight
