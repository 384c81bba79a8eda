#include "training/duplicates.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "training/groups.hpp"

namespace kilnsight {
namespace {

constexpr int kGrainSide = 64;
constexpr int kLayoutSide = 12;

/// Phase correlation of unrelated surfaces peaks near 0.1, and of two shots of one surface above 0.45.
constexpr float kLeastLikeness = 0.35F;
/// Likeness that a shared print cannot explain.
constexpr float kCertainLikeness = 0.9F;

/// Frames farther apart in the data set are not compared, or the time would grow with the square of its size.
constexpr int kFarthestShot = 5000;

/// Pixels to a sample of grain. It grows with the frame, as the shift between shots does.
int grain_step(cv::Size frame) {
  return static_cast<int>(std::bit_floor<unsigned>(std::max(2, std::min(frame.width, frame.height) / 192)));
}

/// Log brightness at this size less its local mean, so that exposure cancels; clipped, so that no edge dominates.
cv::Mat shade_detail(const cv::Mat& pixels, cv::Size size, int neighbourhood) {
  cv::Mat detail;
  pixels.convertTo(detail, CV_32F, pixels.depth() == CV_16U ? 1.0 / 257 : 1, 4);
  if (detail.channels() == 3) cv::cvtColor(detail, detail, cv::COLOR_BGR2GRAY);
  cv::resize(detail, detail, size, 0, 0, cv::INTER_AREA);
  cv::log(detail, detail);
  cv::Mat mean;
  cv::blur(detail, mean, {neighbourhood, neighbourhood});
  detail -= mean;
  const double typical = cv::norm(detail, cv::NORM_L1) / size.area();
  constexpr double kRoundingNoise = 1e-5;
  if (typical < kRoundingNoise) return cv::Mat::zeros(size, CV_32F);
  return cv::min(cv::max(detail / typical, -2), 2);
}

cv::Mat layout_of(const cv::Mat& frame) {
  cv::Mat sampled;
  cv::resize(frame, sampled, {8 * kLayoutSide, 8 * kLayoutSide}, 0, 0, cv::INTER_LINEAR);
  const cv::Mat detail = shade_detail(sampled, {kLayoutSide, kLayoutSide}, 3);
  const cv::Mat inside = detail(cv::Rect(1, 1, kLayoutSide - 2, kLayoutSide - 2));
  cv::Mat layout;
  cv::normalize(cv::Mat(inside - cv::mean(inside)).reshape(1, 1), layout);
  return layout;
}

/// Gives every frequency the same weight, so that streaks and print count no more than grain, then fades out the
/// finest, which a shift of half a sample spoils.
void keep_phase(cv::Mat_<cv::Vec2f> spectrum) {
  const auto fade = [](int index) {
    const float frequency = static_cast<float>(std::min(index, kGrainSide - index)) / kGrainSide;
    return std::exp(-8 * frequency * frequency);
  };
  std::array<float, kGrainSide> fades{};
  for (int i = 0; i < kGrainSide; ++i) fades[i] = fade(i);
  for (int y = 0; y < kGrainSide; ++y) {
    for (int x = 0; x < kGrainSide; ++x) {
      cv::Vec2f& value = spectrum(y, x);
      value *= fades[y] * fades[x] / (std::sqrt(value.dot(value)) + 1e-6F);
    }
  }
}

cv::Mat grain_of(const cv::Mat& frame) {
  const int step = grain_step(frame.size());
  const cv::Size size(std::min(frame.cols / step, kGrainSide), std::min(frame.rows / step, kGrainSide));
  if (std::min(size.width, size.height) < kGrainSide / 4) return {};
  const cv::Rect centre((frame.cols - size.width * step) / 2, (frame.rows - size.height * step) / 2, size.width * step,
                        size.height * step);
  cv::Mat window;
  cv::createHanningWindow(window, size, CV_32F);
  cv::Mat patch = cv::Mat::zeros(kGrainSide, kGrainSide, CV_32F);
  cv::multiply(shade_detail(frame(centre), size, 5), window, patch(cv::Rect({}, size)));

  cv::Mat spectrum;
  cv::dft(patch, spectrum, cv::DFT_COMPLEX_OUTPUT);
  keep_phase(spectrum);
  // There and back again packs the symmetric spectrum into half the room.
  cv::idft(spectrum, patch, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  cv::dft(patch, spectrum);
  spectrum.convertTo(spectrum, CV_8S, INT8_MAX);
  return spectrum;
}

/// The peak of the phase correlation over all shifts: 1 for equal frames.
float grain_likeness(const Fingerprint& a, const Fingerprint& b) {
  cv::Mat first;
  cv::Mat second;
  a.grain.convertTo(first, CV_32F);
  b.grain.convertTo(second, CV_32F);
  // The packed spectrum holds half of the energy.
  const double energy = 2 * cv::norm(first) * cv::norm(second);
  if (energy == 0) return 0;
  cv::mulSpectrums(first, second, first, 0, /*conjB=*/true);
  cv::idft(first, first, cv::DFT_REAL_OUTPUT);
  double peak = 0;
  cv::minMaxIdx(first, nullptr, &peak);
  return static_cast<float>(peak / energy);
}

bool could_be_one_part(const Fingerprint& a, const Fingerprint& b) {
  const auto near = [](int x, int y) { return 4 * std::max(x, y) <= 5 * std::min(x, y); };
  return near(a.size.width, b.size.width) && near(a.size.height, b.size.height) && !a.grain.empty() &&
         !b.grain.empty() && grain_step(a.size) == grain_step(b.size);
}

struct ShotPair {
  int first = 0;
  int second = 0;
  float likeness = 0;
};

/// Each frame with those nearest in layout: all of them in a small set, a dozen in a large one.
std::vector<ShotPair> candidate_pairs(std::span<const Fingerprint> prints) {
  const int count = static_cast<int>(prints.size());
  const std::size_t wanted = std::max(12, 10'000 / count);
  std::vector<std::vector<int>> nearest(count);
  tbb::parallel_for(0, count, [&](int i) {
    std::vector<std::pair<float, int>> ranked;
    for (int j = std::max(0, i - kFarthestShot); j < std::min(count, i + kFarthestShot + 1); ++j) {
      if (j == i || !could_be_one_part(prints[i], prints[j])) continue;
      const auto* mine = prints[i].layout.ptr<float>();
      ranked.emplace_back(
          -std::transform_reduce(mine, mine + prints[i].layout.cols, prints[j].layout.ptr<float>(), 0.F), j);
    }
    const auto last = ranked.begin() + std::min(wanted, ranked.size());
    std::partial_sort(ranked.begin(), last, ranked.end());
    for (auto entry = ranked.begin(); entry != last; ++entry) nearest[i].push_back(entry->second);
  });

  std::vector<ShotPair> pairs;
  for (int i = 0; i < count; ++i) {
    for (const int j : nearest[i]) {
      if (i < j || std::ranges::count(nearest[j], i) == 0) pairs.push_back({i, j});
    }
  }
  return pairs;
}

/// More frames than one part plausibly has shots are alike by their print, or by dust on the lens. Among those, only
/// pairs that stand well above the crowd stay. Returns whether any pair went.
bool thin_crowds(const std::vector<int>& groups, std::vector<ShotPair>& pairs) {
  const std::size_t most_shots = std::clamp<std::size_t>(groups.size() / 3, 8, 20);
  std::vector<std::size_t> sizes(groups.size());
  for (const int group : groups) ++sizes[group];
  std::map<int, std::vector<float>> crowds;
  for (const ShotPair& pair : pairs) {
    if (sizes[groups[pair.first]] > most_shots) crowds[groups[pair.first]].push_back(pair.likeness);
  }
  std::vector<float> least(groups.size());
  for (auto& [group, likenesses] : crowds) {
    std::ranges::sort(likenesses);
    const float usual = likenesses[likenesses.size() / 4];
    least[group] = std::min(kCertainLikeness, usual + (1 - usual) / 3);
  }
  return std::erase_if(pairs, [&](const ShotPair& pair) { return pair.likeness < least[groups[pair.first]]; }) > 0;
}

}  // namespace

Fingerprint fingerprint(const cv::Mat& frame) {
  if (frame.empty()) return {};
  return {frame.size(), layout_of(frame), grain_of(frame)};
}

std::vector<int> group_shots(std::span<const Fingerprint> prints) {
  if (prints.empty()) return {};
  std::vector<ShotPair> pairs = candidate_pairs(prints);
  tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
    pairs[i].likeness = grain_likeness(prints[pairs[i].first], prints[pairs[i].second]);
  });
  std::erase_if(pairs, [](const ShotPair& pair) { return pair.likeness < kLeastLikeness; });
  while (true) {
    Groups joined(prints.size());
    for (const ShotPair& pair : pairs) joined.join(pair.first, pair.second);
    std::vector<int> groups = joined.numbers();
    if (!thin_crowds(groups, pairs)) return groups;
  }
}

}  // namespace kilnsight
