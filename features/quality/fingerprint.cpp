#include "kilnsight/features/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace kilnsight::features {
namespace {

constexpr int kGrainSide = 64;
constexpr int kLayoutSide = 12;
constexpr int kFinestStep = 2;
constexpr double kRoundingNoise = 1e-5;

/// Pixels to a sample of grain. It grows with the frame, as the shift between shots does.
int grain_step(cv::Size frame) {
  return static_cast<int>(std::bit_floor<unsigned>(std::max(kFinestStep, std::min(frame.width, frame.height) / 192)));
}

/// Log brightness at this size less its local mean, so that exposure cancels.
cv::Mat shade_detail(const cv::Mat& pixels, cv::Size size, int neighbourhood) {
  cv::Mat detail;
  pixels.convertTo(detail, CV_32F, pixels.depth() == CV_16U ? 1.0 / 257 : 1, 4);
  if (detail.channels() == 3) cv::cvtColor(detail, detail, cv::COLOR_BGR2GRAY);
  cv::resize(detail, detail, size, 0, 0, cv::INTER_AREA);
  cv::log(detail, detail);
  cv::Mat mean;
  cv::blur(detail, mean, {neighbourhood, neighbourhood});
  return detail - mean;
}

/// In units of `typical`, and clipped so that no edge dominates.
cv::Mat clipped_detail(const cv::Mat& detail, double typical) {
  if (typical < kRoundingNoise) return cv::Mat::zeros(detail.size(), CV_32F);
  return cv::min(cv::max(detail / typical, -2), 2);
}

/// Fades out whatever has more contrast than the plainest quarter of the surface: a logo, lettering or a vein, which
/// other parts have too.
cv::Mat plain_detail(const cv::Mat& detail) {
  cv::Mat1f contrast;
  cv::blur(cv::abs(detail), contrast, {5, 5});
  std::vector<float> contrasts;
  std::copy_if(contrast.begin(), contrast.end(), std::back_inserter(contrasts),
               [](float value) { return value > kRoundingNoise; });
  if (contrasts.empty()) return cv::Mat::zeros(detail.size(), CV_32F);
  const auto plain = contrasts.begin() + std::ssize(contrasts) / 4;
  std::nth_element(contrasts.begin(), plain, contrasts.end());
  const cv::Mat excess = cv::max(contrast / (1.5 * *plain), 1);
  return clipped_detail(detail / excess.mul(excess), *plain);
}

cv::Mat layout_of(const cv::Mat& frame) {
  cv::Mat sampled;
  cv::resize(frame, sampled, {8 * kLayoutSide, 8 * kLayoutSide}, 0, 0, cv::INTER_LINEAR);
  cv::Mat detail = shade_detail(sampled, {kLayoutSide, kLayoutSide}, 3);
  detail = clipped_detail(detail, cv::mean(cv::abs(detail))[0]);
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

/// From up to `side` samples each way, of `step` pixels each.
cv::Mat grain_of(const cv::Mat& frame, int step, int side) {
  const cv::Size size(std::min(frame.cols / step, side), std::min(frame.rows / step, side));
  if (std::min(size.width, size.height) < kGrainSide / 4) return {};
  const cv::Rect centre((frame.cols - size.width * step) / 2, (frame.rows - size.height * step) / 2, size.width * step,
                        size.height * step);
  cv::Mat window;
  cv::createHanningWindow(window, size, CV_32F);
  const cv::Mat1f detail = plain_detail(shade_detail(frame(centre), size, 5)).mul(window);
  // Wrapping a wide window around keeps every few of its frequencies, so it allows a wide shift in the same room.
  cv::Mat1f patch(kGrainSide, kGrainSide, 0.F);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) patch(y % kGrainSide, x % kGrainSide) += detail(y, x);
  }

  cv::Mat spectrum;
  cv::dft(patch, spectrum, cv::DFT_COMPLEX_OUTPUT);
  keep_phase(spectrum);
  // There and back again packs the symmetric spectrum into half the room.
  cv::idft(spectrum, patch, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  cv::dft(patch, spectrum);
  spectrum.convertTo(spectrum, CV_8S, INT8_MAX);
  return spectrum;
}

float correlation_peak(const cv::Mat& one, const cv::Mat& other) {
  cv::Mat first;
  cv::Mat second;
  one.convertTo(first, CV_32F);
  other.convertTo(second, CV_32F);
  // The packed spectrum holds half of the energy.
  const double energy = 2 * cv::norm(first) * cv::norm(second);
  if (energy == 0) return 0;
  cv::mulSpectrums(first, second, first, 0, /*conjB=*/true);
  cv::idft(first, first, cv::DFT_REAL_OUTPUT);
  double peak = 0;
  cv::minMaxIdx(first, nullptr, &peak);
  return static_cast<float>(peak / energy);
}

}  // namespace

Fingerprint fingerprint(const cv::Mat& frame) {
  if (frame.empty()) return {};
  const int step = grain_step(frame.size());
  Fingerprint print{frame.size(), layout_of(frame), grain_of(frame, step, kGrainSide)};
  // In a wider window, the slightest turn would move the grain at its edge by more than a sample.
  constexpr int kMostWraps = 4;
  const int wraps = std::min(step / kFinestStep, kMostWraps);
  if (wraps > 1) print.fine_grain = grain_of(frame, kFinestStep, wraps * kGrainSide);
  return print;
}

bool comparable(const Fingerprint& a, const Fingerprint& b) {
  const auto near = [](int x, int y) { return 4 * std::max(x, y) <= 5 * std::min(x, y); };
  return near(a.size.width, b.size.width) && near(a.size.height, b.size.height) && !a.grain.empty() &&
         !b.grain.empty() && grain_step(a.size) == grain_step(b.size);
}

float grain_likeness(const Fingerprint& a, const Fingerprint& b) {
  return comparable(a, b) ? correlation_peak(a.grain, b.grain) : 0;
}

float fine_grain_likeness(const Fingerprint& a, const Fingerprint& b) {
  if (a.fine_grain.empty()) return grain_likeness(a, b);
  return comparable(a, b) ? correlation_peak(a.fine_grain, b.fine_grain) : 0;
}

}  // namespace kilnsight::features
