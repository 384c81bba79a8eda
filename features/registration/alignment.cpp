// Lucas and Kanade's alignment on a few small patches, from coarse to fine, so that its cost hardly depends on the
// frame's size.
#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/print.hpp"
#include "registration/corners.hpp"

namespace kilnsight::features {
namespace {

constexpr int kPatchSide = 18;
using Patch = cv::Matx<float, kPatchSide, kPatchSide>;

struct AlignmentOptions {
  /// The first stride between a patch's samples, as a share of the tile's side, and how it then falls.
  double first_stride = 1.0 / 70;
  double fall = 2.7;
  int most_rounds = 4;
  /// In strides: a step this small ends the rounds.
  double settled = 0.04;
  /// A patch whose edges agree less than this with the face's is plain, or covered by a defect.
  double least_agreement = 0.15;
  /// How strongly a step of one stride is resisted, for each of the warp's terms. What no patch shows stays as it was.
  std::array<double, 6> stiffness{1, 30, 30, 150, 150, 150};
};
constexpr AlignmentOptions kAlignment;

inline float face_luma(const cv::Mat1b& luma, cv::Point2f point) {
  const float x = std::clamp(point.x - 0.5F, 0.0F, luma.cols - 1.01F);
  const float y = std::clamp(point.y - 0.5F, 0.0F, luma.rows - 1.01F);
  const auto column = static_cast<int>(x);
  const auto row = static_cast<int>(y);
  const std::uint8_t* above = &luma(row, column);
  const std::uint8_t* below = above + luma.step[0];
  const float top = above[0] + (x - column) * (above[1] - above[0]);
  return top + (y - row) * (below[0] + (x - column) * (below[1] - below[0]) - top);
}

// Each sample is the sum of a few pixels, and the whole has a mean of one.
template <class Luma>
Patch sample_patch(int stride, Luma luma) {
  const int halved = stride > 1 ? 1 : 0;
  Patch patch;
  for (int y = 0; y < kPatchSide << halved; ++y) {
    for (int x = 0; x < kPatchSide << halved; ++x)
      patch(y >> halved, x >> halved) += luma(x * stride >> halved, y * stride >> halved);
  }
  return patch * (kPatchSide * kPatchSide / (patch.dot(Patch::ones()) + 1e-6F));
}

struct TilePatch {
  cv::Point origin;
  Patch levels;
};

// What a patch says of the step, in strides, that would move the face onto it: `information` * step = `pull`.
struct PatchVote {
  cv::Matx22d information;
  cv::Vec2d pull;
};

// The products of the tile's slopes with the face's leave out the noise of both, which would only hold the step back.
PatchVote vote_of(const Patch& tile, const Patch& face) {
  cv::Matx22f shared;
  cv::Vec2f pull;
  cv::Vec2f slopes;
  float energy = 0;
  float error = 0;
  float difference = 0;
  const auto slope = [](const Patch& patch, int x, int y) {
    return cv::Vec2f(patch(y, x + 1) - patch(y, x - 1), patch(y + 1, x) - patch(y - 1, x)) * 0.5F;
  };
  for (int y = 1; y + 1 < kPatchSide; ++y) {
    for (int x = 1; x + 1 < kPatchSide; ++x) {
      const cv::Vec2f seen = slope(tile, x, y);
      const cv::Vec2f expected = slope(face, x, y);
      const float step = tile(y, x) - face(y, x);
      shared += seen * expected.t();
      slopes += (seen + expected) * 0.5F;
      pull += (seen + expected) * (0.5F * step);
      energy += (seen.dot(seen) + expected.dot(expected)) / 2;
      error += step * step;
      difference += step;
    }
  }
  if (cv::trace(shared) <= kAlignment.least_agreement * energy) return {};
  constexpr float kCount = (kPatchSide - 2) * (kPatchSide - 2);
  const double weight = 1 / (error / kCount + 1e-5);
  // A lone straight edge says nothing along itself, and noise may then turn the sum the wrong way.
  const cv::Matx22d both_ways =
      (shared + shared.t()) * 0.5F + cv::Matx22f::eye() * (0.1 * (energy - cv::trace(shared)));
  if (cv::determinant(both_ways) < 0) return {};
  return {both_ways * weight, cv::Vec2d(pull - slopes * (difference / kCount)) * weight};
}

std::vector<TilePatch> cut_patches(const cv::Mat& frame, const Corners& corners, const Face& face, const Warp& warp,
                                   int stride) {
  const cv::Size2f size = size_between(corners);
  const cv::Point2f across = (corners[1] + corners[2] - corners[0] - corners[3]) / 2;
  const cv::Point2f down = (corners[2] + corners[3] - corners[0] - corners[1]) / 2;
  const int side = kPatchSide * stride;
  // A patch is upright in the frame, and must not show the tile's edge, which does not move with the print.
  const float clearance = side / 2.0F * (std::abs(across.x) + std::abs(across.y)) / size.width + 6;
  const auto within = [&](float share, float length) {
    const float most = std::max(0.0F, 0.485F - clearance / length);
    return 0.5F + std::clamp(share, -most, most);
  };
  std::vector<TilePatch> patches;
  for (const cv::Point2f landmark : face.landmarks()) {
    const cv::Point2f from_centre = warp.inverse(landmark) - warp.centre;
    const cv::Point2f middle = point_between(corners, within(from_centre.dot(across) / across.dot(across), size.width),
                                             within(from_centre.dot(down) / down.dot(down), size.height));
    const cv::Rect box(cv::Point(middle) - cv::Point(side, side) / 2, cv::Size(side, side));
    if ((box & cv::Rect({}, frame.size())) != box) continue;
    patches.push_back(
        {box.tl(), sample_patch(stride, [&](int x, int y) { return luma_at(frame, box.x + x, box.y + y); })});
  }
  return patches;
}

// Returns the size of the step, in strides.
double improve_warp(std::span<const TilePatch> patches, const Face& face, int stride, Warp& warp) {
  cv::Matx<double, 12, 12> information;
  cv::Vec<double, 12> pull;
  for (int k = 0; k < 12; ++k) information(k, k) = kAlignment.stiffness.at(k % 6);
  for (const auto& [origin, levels] : patches) {
    const cv::Point2d half = cv::Point2d(1, 1) * (kPatchSide * stride / 2.0);
    const cv::Point2d middle = cv::Point2d(origin) + half;
    const cv::Matx22f slope = warp.jacobian(middle);
    const cv::Point2f start = cv::Point2f(warp(middle)) + slope * cv::Point2f(cv::Point2d(0.5, 0.5) - half);
    const PatchVote vote = vote_of(levels, sample_patch(stride, [&](int x, int y) {
                                     return face_luma(face.luma(), start + slope * cv::Point2f(x, y));
                                   }));
    cv::Matx<double, 2, 12> effect;
    const cv::Vec6d powers = warp.powers(middle);
    for (int k = 0; k < 6; ++k) effect(0, k) = effect(1, 6 + k) = powers[k];
    information += effect.t() * vote.information * effect;
    pull += effect.t() * vote.pull;
  }
  const cv::Matx<double, 2, 6> step = information.solve(pull, cv::DECOMP_CHOLESKY).reshape<2, 6>();
  const double size = cv::norm(step, cv::NORM_INF);
  warp.terms += warp.jacobian(warp.centre) * step * (stride / std::max(1.0, size));
  return size;
}

// From a grid of the tile's pixels, and the face's at the same places.
void compare_with_face(const cv::Mat& frame, const Corners& corners, const Face& face, Registration& registration) {
  constexpr int kSamples = 64;
  constexpr int kLightCells = 8;
  const cv::Rect box = registration.box = cv::boundingRect(corners) & cv::Rect({}, frame.size());
  cv::Mat3f seen(kLightCells, kLightCells, cv::Vec3f());
  cv::Mat3f expected = seen.clone();
  struct Sample {
    cv::Point cell;
    float seen;
    float expected;
  };
  std::vector<Sample> samples;
  const auto share = [](int sample) { return 0.04F + 0.92F * (sample + 0.5F) / kSamples; };
  for (int k = 0; k < kSamples * kSamples; ++k) {
    const cv::Point2f place = point_between(corners, share(k % kSamples), share(k / kSamples));
    const cv::Point at(cvFloor(place.x), cvFloor(place.y));
    if (!box.contains(at)) continue;
    const cv::Point2f on_face = registration.warp(cv::Point2d(at.x + 0.5, at.y + 0.5));
    const cv::Point cell((at.x - box.x) * kLightCells / box.width, (at.y - box.y) * kLightCells / box.height);
    seen(cell) += colour_at(frame, at.x, at.y);
    expected(cell) += face.colour_at(on_face);
    samples.push_back({cell, luma_at(frame, at.x, at.y), face_luma(face.luma(), on_face) / 255});
  }
  // A cell that holds little of the tile takes the light of the whole.
  const cv::Scalar faint = cv::Scalar::all(1e-3);
  for (cv::Mat3f* sums : {&seen, &expected}) {
    cv::GaussianBlur(*sums, *sums, {3, 3}, 0);
    *sums += 0.02 * cv::mean(*sums) + faint;
  }
  cv::divide(seen, cv::max(expected, 1e-3), registration.light);

  // Between neighbours, so that neither the light nor the shade counts.
  double product = 0;
  double seen_energy = 1e-9;
  double expected_energy = 1e-9;
  for (std::size_t k = 1; k < samples.size(); ++k) {
    const double step = samples[k].seen - samples[k - 1].seen;
    const double usual = (samples[k].expected - samples[k - 1].expected) * luma_of(registration.light(samples[k].cell));
    product += step * usual;
    seen_energy += step * step;
    expected_energy += usual * usual;
  }
  registration.likeness = product / std::sqrt(seen_energy * expected_energy);
  registration.strength = product / expected_energy;
}

}  // namespace

Registration register_face(const cv::Mat& frame, const Corners& corners, const Face& face, const CoarseMatch& match) {
  Registration registration{match.turn, Warp::between(corners, face.corners(), match)};
  Warp& warp = registration.warp;
  const cv::Size2f size = size_between(corners);
  const double widest = 0.7 * std::min(size.width, size.height) / kPatchSide;
  for (int stride = std::max(1, cvRound(std::min(widest, kAlignment.first_stride * 2 * warp.radius)));;
       stride = std::max(1, cvRound(stride / kAlignment.fall))) {
    const std::vector<TilePatch> patches = cut_patches(frame, corners, face, warp, stride);
    for (int round = 0; round < kAlignment.most_rounds; ++round) {
      if (improve_warp(patches, face, stride, warp) < kAlignment.settled) break;
    }
    if (stride == 1) break;
  }
  const Corners turned = starting_at(corners, match.turn);
  for (int k = 0; k < 4; ++k) {
    registration.offset =
        std::max(registration.offset, cv::norm(warp.inverse(face.corners().at(k)) - cv::Point2d(turned.at(k))));
  }
  compare_with_face(frame, corners, face, registration);
  return registration;
}

}  // namespace kilnsight::features
