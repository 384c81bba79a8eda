#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/print.hpp"
#include "registration/corners.hpp"

namespace kilnsight::features {
namespace {

struct ThumbnailOptions {
  /// The share of the tile's width and height that is seen. Its edge looks the same whatever is printed.
  float seen = 0.94F;
  /// The sigmas, in cells, between which detail counts. The light's unevenness is coarser.
  double finest = 0.7;
  double coarsest = 3;
  /// Detail of this contrast is as much glaze and noise as print.
  double plain = 0.004;
  /// In cells, how far a print may lie off centre.
  int reach = 5;
  /// Faces and turns whose shift is searched for.
  std::size_t shortlist = 6;
};
constexpr ThumbnailOptions kThumbnail;

// The logarithm of each cell's brightness, from about every `spacing`th pixel, but from no more than `most` each way.
cv::Mat1f log_cells(const cv::Mat& frame, const Corners& corners, int spacing, int most) {
  const cv::Size2f size = size_between(corners);
  const int in_cell = std::clamp(cvRound(std::sqrt(size.area()) / kThumbnailSide / spacing), 2, most);
  const int samples = kThumbnailSide * in_cell;
  const auto share = [&](float sample) { return 0.5F + kThumbnail.seen * ((sample + 0.5F) / samples - 0.5F); };
  const auto pixel_at = [&](cv::Point2f at) {
    return cv::Point(std::clamp(static_cast<int>(at.x), 0, frame.cols - 1),
                     std::clamp(static_cast<int>(at.y), 0, frame.rows - 1));
  };
  cv::Mat1f sums(kThumbnailSide, kThumbnailSide, 0.0F);
  for (int y = 0; y < samples; ++y) {
    cv::Point2f at = point_between(corners, share(0), share(y));
    const cv::Point2f step = point_between(corners, share(1), share(y)) - at;
    // A slanted line crosses the frame's rows, where the processor does not fetch ahead by itself.
    const cv::Point2f to_next_line = point_between(corners, share(0), share(y + 1)) - at;
    for (float& sum : std::span(sums[y / in_cell], kThumbnailSide)) {
      for (int x = 0; x < in_cell; ++x, at += step) {
        const cv::Point next = pixel_at(at + to_next_line);
        prefetch_pixel(frame, next.x, next.y);
        const cv::Point pixel = pixel_at(at);
        sum += luma_at(frame, pixel.x, pixel.y);
      }
    }
  }
  cv::log(sums + (0.1 * cv::mean(sums)[0] + 1e-3), sums);
  return sums;
}

// Less the nearest surface that is a parabola along each row and each column.
cv::Mat1f less_uneven_light(const cv::Mat1f& cells) {
  cv::Mat1f powers(kThumbnailSide, 3);
  for (int cell = 0; cell < kThumbnailSide; ++cell) {
    for (int power = 0; power < powers.cols; ++power)
      powers(cell, power) = static_cast<float>(std::pow(2.0 * cell / kThumbnailSide - 1, power));
  }
  const cv::Mat1f nearest_parabola = powers * powers.inv(cv::DECOMP_SVD);
  const cv::Mat1f level = cells - cv::mean(cells);
  return level - nearest_parabola * level * nearest_parabola;
}

cv::Mat spectrum_of(const cv::Mat& thumbnail) {
  cv::Mat spectrum;
  cv::dft(thumbnail, spectrum);
  return spectrum;
}

// The peak of their cross-correlation, by a parabola each way.
void find_shift(const cv::Mat& tile, const cv::Mat& face, CoarseMatch& match) {
  cv::Mat product;
  cv::mulSpectrums(spectrum_of(face), spectrum_of(tile), product, 0, true);
  cv::Mat1f correlation;
  cv::idft(product, correlation, cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
  const auto at = [&](cv::Point shift) {
    return correlation((shift.y + kThumbnailSide) % kThumbnailSide, (shift.x + kThumbnailSide) % kThumbnailSide);
  };
  cv::Point peak;
  for (int y = -kThumbnail.reach; y <= kThumbnail.reach; ++y) {
    for (int x = -kThumbnail.reach; x <= kThumbnail.reach; ++x) {
      if (at({x, y}) > at(peak)) peak = {x, y};
    }
  }
  cv::Point2f shift = peak;
  match.likeness = at(peak);
  for (const cv::Point way : {cv::Point(1, 0), cv::Point(0, 1)}) {
    const float slope = (at(peak + way) - at(peak - way)) / 2;
    const float bend = 2 * at(peak) - at(peak + way) - at(peak - way);
    const float step = std::clamp(slope / std::max(bend, 1e-6F), -0.5F, 0.5F);
    shift += cv::Point2f(way) * step;
    match.likeness += slope * step / 2;
  }
  match.shift = shift * (kThumbnail.seen / kThumbnailSide);
}

}  // namespace

cv::Mat1f print_thumbnail(const cv::Mat& frame, const Corners& corners) {
  const cv::Mat1f sums = log_cells(frame, corners, 2, 6);
  cv::Mat1f fine;
  cv::Mat1f coarse;
  cv::GaussianBlur(sums, fine, {}, kThumbnail.finest);
  cv::GaussianBlur(sums, coarse, {}, kThumbnail.coarsest);
  return (fine - coarse) / std::hypot(cv::norm(fine, coarse), kThumbnail.plain * kThumbnailSide);
}

Blotches strongest_blotches(const cv::Mat& plain, const Corners& corners) {
  const cv::Mat1f cells = less_uneven_light(log_cells(plain, corners, 1, 10));
  Blotches blotches{};
  for (std::size_t k = 0; k < kBlotchSigmas.size(); ++k) {
    cv::Mat1f smooth;
    cv::GaussianBlur(cells, smooth, {}, kBlotchSigmas.at(k), 0, cv::BORDER_CONSTANT);
    blotches.at(k) = cv::norm(smooth, cv::NORM_INF);
  }
  return blotches;
}

std::vector<CoarseMatch> match_thumbnail(const cv::Mat1f& tile, std::span<const cv::Mat1f> faces, Shifts shifts) {
  std::array<cv::Mat, 4> turned;
  std::vector<CoarseMatch> matches;
  for (int turn = 0; turn < 4; ++turn) {
    turned.at(turn) = turned_to(tile, turn);
    for (int face = 0; face < std::ssize(faces); ++face)
      matches.push_back({face, turn, {}, static_cast<float>(turned.at(turn).dot(faces[face]))});
  }
  std::ranges::stable_sort(matches, std::greater(), &CoarseMatch::likeness);
  if (shifts == Shifts::small) matches.resize(std::min(matches.size(), kThumbnail.shortlist));
  for (CoarseMatch& match : matches) find_shift(turned.at(match.turn), faces[match.face], match);
  std::ranges::stable_sort(matches, std::greater(), &CoarseMatch::likeness);
  return matches;
}

}  // namespace kilnsight::features
