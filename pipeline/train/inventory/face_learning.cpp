#include "train/inventory/face_learning.hpp"

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>

#include "train/inventory/inventory.hpp"

namespace kilnsight {
namespace {

// More tiles than this add nothing to a face.
constexpr std::size_t kMostAveraged = 32;
// Of all faces together, which bounds the size of the model and of inspection's memory.
constexpr double kMostFacePixels = 400e6;

// The tiles of one face, or of half of it, so far.
struct FaceTotals {
  features::FaceAverage average;
  features::Corners corners{};
  features::Lab tint;
  int tiles = 0;

  void add(const TrainingFrame& tile, const cv::Mat& pixels, const features::Registration& registration,
           const cv::Vec3f& gains) {
    average.add(pixels, tile.seen.capture.outline, registration.warp, gains);
    for (int k = 0; k < 4; ++k)
      corners.at(k) += cv::Point2f(registration.warp(tile.seen.corners().value().at((k + registration.turn) % 4)));
    tint += tile.tint;
    ++tiles;
  }

  void add(const FaceTotals& other) {
    average.add(other.average);
    for (int k = 0; k < 4; ++k) corners.at(k) += other.corners.at(k);
    tint += other.tint;
    tiles += other.tiles;
  }

  void store(int number, std::vector<StoredFace>& faces) const {
    if (tiles == 0) return;
    features::Corners usual = corners;
    for (cv::Point2f& corner : usual) corner /= tiles;
    faces.push_back(StoredFace::of(number, average, usual, tint / tiles));
  }
};

// Shots of one part stay in one half. Returns the totals of each half, and notes each tile's.
std::array<FaceTotals, 2> average_halves(std::span<const TrainingFrame> frames, std::span<const int> group,
                                         const CaptureOptions& options, double scale, ProgressMeter& progress,
                                         std::map<std::string_view, int>& half_of_part) {
  const TrainingFrame& first = frames[group.front()];
  const Prints guide = first_tile_as_face(first, options, scale);
  const bool colour = std::ranges::any_of(group, [&](int tile) { return frames[tile].seen.colour; });
  const auto blank = [&] { return FaceTotals{{first.seen.corners().value(), scale, colour ? 3 : 1}}; };
  std::array<FaceTotals, 2> halves{blank(), blank()};
  for (const int index : group.first(std::min(group.size(), kMostAveraged))) {
    const TrainingFrame& tile = frames[index];
    const cv::Mat pixels = read_pixels(tile, options);
    Observation seen = tile.seen;
    guide.recognise(pixels, seen);
    progress.step();
    if (!seen.print) continue;
    cv::Vec3f gains;
    cv::divide(first.seen.capture.histogram.mean, seen.capture.histogram.mean + cv::Vec3f::all(1e-6F), gains);
    const int half = half_of_part.emplace(tile.example->part, halves[1].tiles < halves[0].tiles ? 1 : 0).first->second;
    halves.at(half).add(tile, pixels, seen.print->registration, gains);
  }
  return halves;
}

}  // namespace

Prints first_tile_as_face(const TrainingFrame& tile, const CaptureOptions& options, double scale) {
  const features::Corners corners = tile.seen.corners().value();
  features::FaceAverage average(corners, scale, tile.seen.colour ? 3 : 1);
  average.add(read_pixels(tile, options), tile.seen.capture.outline,
              features::Warp::between(corners, average.first_corners(), {}), cv::Vec3f::all(1));
  return Prints({StoredFace::of(1, average, average.first_corners(), {})});
}

void learn_faces(std::span<TrainingFrame> frames, FaceGroups& groups, const Recipe& recipe, ProgressMeter& progress,
                 LearnedPrints& prints) {
  double pixels = 0;
  for (const std::vector<int>& group : groups) pixels += frames[group.front()].seen.capture.outline.pose.size.area();
  const double scale = std::min(1.0, std::sqrt(kMostFacePixels / pixels));

  std::map<std::string_view, int> half_of_part;
  std::vector<StoredFace> whole;
  std::array<std::vector<StoredFace>, 2> halves;
  for (std::vector<int>& group : groups) {
    const int number = static_cast<int>(whole.size()) + 1;
    auto totals = average_halves(frames, group, recipe.capture, scale, progress, half_of_part);
    for (const int half : {0, 1}) totals.at(half).store(number, halves.at(half));
    totals[0].add(totals[1]);
    totals[0].store(number, whole);
    if (totals[0].tiles == 0) group.clear();
  }
  std::erase(groups, std::vector<int>());
  prints = {Prints(std::move(whole)),
            {Prints(std::move(halves[0]), Prints::Memory::spare), Prints(std::move(halves[1]), Prints::Memory::spare)}};

  std::vector<features::Fingerprint> fingerprints(frames.size());
  for_each_frame(
      frames, recipe.capture, progress, [](int) { return true; },
      [&](int index, const cv::Mat& printed) {
        TrainingFrame& frame = frames[index];
        // The first half is never empty, so a frame that is in neither has every face to choose from.
        const auto own = half_of_part.find(frame.example->part);
        frame.prints = &prints.halves.at(own == half_of_part.end() ? 0 : 1 - own->second);
        const cv::Mat plain = frame.prints->compare(printed, frame.seen);
        frame.look = SurfaceLook::measure(plain, frame.seen.capture);
        fingerprints[index] = features::fingerprint(plain);
      });
  number_parts(frames, fingerprints);
}

}  // namespace kilnsight
