#include "kilnsight/features/frame_integrity.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <opencv2/core.hpp>

namespace kilnsight::features {
namespace {

constexpr int kLineSamples = 32;
using LineSamples = std::array<std::uint16_t, kLineSamples>;

// The lowest bit of a strip's hash says whether the strip holds so much noise that it alone proves a repeat. Without
// it, the strip may be a caption, or glaze that JPEG has smoothed. A strip of one value, or off the part, is zero.
constexpr std::uint64_t kNoisyStrip = 1;

int strip_lines(int lines) {
  constexpr int kMostStrips = 512;
  return std::max(4, cv::divUp(lines, kMostStrips));
}

int count_changes(const std::uint16_t* one, const std::uint16_t* other, int count) {
  int changes = 0;
  for (int k = 0; k < count; ++k) changes += one[k] != other[k] ? 1 : 0;
  return changes;
}

// The rows or the columns of a frame, each as a few samples of its green.
class SampledLines {
 public:
  SampledLines(const cv::Mat& frame, bool columns)
      : frame_(frame),
        columns_(columns),
        grey_level_(frame.depth() == CV_8U ? 1 : 257),
        samples_(columns ? frame.cols : frame.rows),
        hashes_(samples_.size()) {
    frame.depth() == CV_8U ? sample<std::uint8_t>() : sample<std::uint16_t>();
    for (int line = 0; line < count(); ++line) hashes_[line] = XXH3_64bits(samples_[line].data(), sizeof(LineSamples));
  }

  std::optional<LineRun> blank_run() const {
    for (int first = 0; first < count(); ++first) {
      if (!is_blank(first)) continue;
      int end = first + 1;
      while (end < count() && is_blank(end) && std::abs(samples_[end][0] - samples_[first][0]) <= black_level()) ++end;
      const Edge before = edge_of(first, -1);
      const Edge after = edge_of(end - 1, 1);
      // A part on clipped background has an edge on one side alone, and leaves some of the line to the background.
      if ((before.abrupt && (before.whole_line || after.abrupt)) || (after.abrupt && after.whole_line)) {
        return LineRun{columns_, {first, end}};
      }
      first = end - 1;
    }
    return std::nullopt;
  }

  std::optional<LineRun> repeated_run() const {
    // JPEG can make the lines of one block equal, or mirror images of each other; never a shifted copy.
    constexpr int kJpegBlock = 16;
    constexpr int kShortestCopy = 3;
    const std::vector<int> shifts = shifts_from_first_twins();
    for (int first = 0; first < count(); ++first) {
      const int shift = shifts[first];
      if (shift == 0) continue;
      const bool copied_run = first + kShortestCopy <= count() &&
                              std::count(&shifts[first], &shifts[first] + kShortestCopy, shift) == kShortestCopy;
      if ((shift < kJpegBlock && !copied_run) || !is_detailed_copy(first, first - shift)) continue;
      int end = first + 1;
      while (end < count() && hashes_[end] == hashes_[end - shift]) ++end;
      return LineRun{columns_, {first, end}};
    }
    return std::nullopt;
  }

  void add_strips(cv::Range part, std::vector<std::uint64_t>& strips) const {
    const int lines = strip_lines(count());
    for (int first = 0; first + lines <= count(); first += lines) {
      const std::uint16_t* strip = samples_[first].data();
      const bool has_detail = count_changes(strip, strip + 1, kLineSamples - 1) > 0;
      int changes = 0;
      for (int line = first + 1; line < first + lines; ++line)
        changes += count_changes(samples_[line].data(), samples_[line - 1].data(), kLineSamples);
      const bool noisy = 3 * changes >= (lines - 1) * kLineSamples;
      const std::uint64_t hash = XXH3_64bits(&hashes_[first], lines * sizeof(std::uint64_t));
      const bool on_part = first >= part.start && first + lines <= part.end;
      strips.push_back(on_part && has_detail ? (hash & ~kNoisyStrip) | (noisy ? kNoisyStrip : 0) : 0);
    }
  }

 private:
  // How the frame goes on beyond a run of blank lines.
  struct Edge {
    bool abrupt = false;
    bool whole_line = false;
  };

  int count() const { return static_cast<int>(samples_.size()); }
  // JPEG leaves ripples of up to this in black lines.
  int black_level() const { return 12 * grey_level_; }

  template <class Pixel>
  void sample() {
    const std::size_t along = columns_ ? frame_.step[0] : frame_.step[1];
    const std::size_t across = columns_ ? frame_.step[1] : frame_.step[0];
    const std::size_t length = columns_ ? frame_.rows : frame_.cols;
    std::array<std::size_t, kLineSamples> offsets{};
    for (std::size_t k = 0; k < kLineSamples; ++k) offsets[k] = (2 * k + 1) * length / (2 * kLineSamples) * along;
    const std::uint8_t* line = frame_.data + frame_.channels() / 2 * sizeof(Pixel);
    for (LineSamples& samples : samples_) {
#pragma GCC unroll 8
      for (int k = 0; k < kLineSamples; ++k) samples[k] = *reinterpret_cast<const Pixel*>(line + offsets[k]);
      line += across;
    }
  }

  bool is_blank(int line) const {
    const LineSamples& samples = samples_[line];
    return std::ranges::all_of(samples, [&](int sample) { return sample == samples[0]; }) ||
           std::ranges::all_of(samples, [&](int sample) { return sample <= black_level(); });
  }

  Edge edge_of(int last_blank, int outwards) const {
    // The very next line may be a blend, as demosaicing leaves it.
    const int near = last_blank + 2 * outwards;
    if (near < 0 || near >= count()) return {};
    const int far = std::clamp(last_blank + 6 * outwards, 0, count() - 1);
    const auto [least, most] = std::ranges::minmax(samples_[last_blank]);
    const auto departure = [least = least, most = most](int sample) {
      return std::max({0, sample - most, least - sample});
    };
    int step = 0;
    int whole_step = 0;
    int departed = 0;
    for (int k = 0; k < kLineSamples; ++k) {
      step += departure(samples_[near][k]);
      whole_step += departure(samples_[far][k]);
      departed += departure(samples_[near][k]) > 0 ? 1 : 0;
    }
    const int least_step = std::max(3 * grey_level_, 4 * (most - least)) * kLineSamples;
    return {.abrupt = step >= least_step && 5 * step >= 4 * whole_step, .whole_line = departed >= kLineSamples - 2};
  }

  // For each line with some detail, how far back the first line with the same samples lies; zero if none does.
  std::vector<int> shifts_from_first_twins() const {
    constexpr int kLeastChanges = 4;
    std::vector<int> shifts(count());
    std::vector<int> first_by_hash(std::bit_ceil(2 * samples_.size()), -1);
    const std::size_t mask = first_by_hash.size() - 1;
    for (int line = 0; line < count(); ++line) {
      std::size_t slot = hashes_[line] & mask;
      while (first_by_hash[slot] >= 0 && hashes_[first_by_hash[slot]] != hashes_[line]) slot = (slot + 1) & mask;
      if (first_by_hash[slot] < 0) {
        first_by_hash[slot] = line;
      } else if (count_changes(samples_[line].data(), samples_[line].data() + 1, kLineSamples - 1) >= kLeastChanges) {
        shifts[line] = line - first_by_hash[slot];
      }
    }
    return shifts;
  }

  // Whether two whole lines are equal, and change from pixel to pixel too often for that to be chance.
  bool is_detailed_copy(int line, int original) const {
    const auto whole = [&](int index) { return columns_ ? cv::Mat(frame_.col(index).t()) : frame_.row(index); };
    const cv::Mat copy = whole(line);
    if (cv::norm(copy, whole(original), cv::NORM_INF) > 0) return false;
    const cv::Mat changes = copy.colRange(1, copy.cols).reshape(1) != copy.colRange(0, copy.cols - 1).reshape(1);
    return cv::countNonZero(changes) >= std::max(16, copy.cols / 10) * copy.channels();
  }

  const cv::Mat& frame_;
  bool columns_;
  int grey_level_;
  std::vector<LineSamples> samples_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace

FrameIntegrity check_integrity(const cv::Mat& frame, cv::Rect part) {
  FrameIntegrity integrity{.digest = {frame.size()}};
  for (const bool columns : {false, true}) {
    const SampledLines lines(frame, columns);
    if (!integrity.blank) integrity.blank = lines.blank_run();
    if (!integrity.repeated) integrity.repeated = lines.repeated_run();
    lines.add_strips(columns ? cv::Range(part.x, part.br().x) : cv::Range(part.y, part.br().y),
                     integrity.digest.strips);
  }
  return integrity;
}

std::optional<StaleLines> stale_lines(const FrameDigest& frame, const FrameDigest& earlier) {
  if (frame.size != earlier.size || frame.strips.size() != earlier.strips.size()) return std::nullopt;
  std::size_t strip = 0;
  for (const bool columns : {false, true}) {
    const int count = columns ? frame.size.width : frame.size.height;
    const int lines = strip_lines(count);
    cv::Range common(count, 0);
    int comparable = 0;
    int equal = 0;
    bool proven = false;
    for (int first = 0; first + lines <= count; first += lines, ++strip) {
      const std::uint64_t hash = frame.strips.at(strip);
      comparable += hash != 0 ? 1 : 0;
      if (hash == 0 || hash != earlier.strips[strip]) continue;
      ++equal;
      proven = proven || (hash & kNoisyStrip) != 0;
      common = {std::min(common.start, first), first + lines};
    }
    if (proven || 2 * equal > comparable) return StaleLines{{columns, common}, 4 * equal > 3 * comparable};
  }
  return std::nullopt;
}

}  // namespace kilnsight::features
