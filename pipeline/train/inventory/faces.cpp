#include "train/inventory/faces.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>
#include <set>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight {
namespace {

struct FaceOptions {
  /// The usual tile is at least this like its nearest. The frame of a camera has more that repeats than a tile has.
  float repeats_on_tile = 0.65F;
  float repeats_in_frame = 0.9F;
  /// Tiles of one face may be this many times as unlike as the usual nearest two, and this much more.
  float looser = 3;
  float slack = 0.04F;
  float least_likeness = 0.5F;
  /// This share of the tiles must show a face that another shows too.
  double repeated = 0.65;
  std::size_t most_faces = 120;
  /// In pixels. Shots of one part show its pattern in the very same place, and a printer never does.
  double least_misregistration = 1;
  /// More tiles than this add nothing to a face.
  std::size_t most_averaged = 32;
  /// Of all faces together, which bounds the size of the model and of inspection's memory.
  double most_pixels = 400e6;
};
constexpr FaceOptions kFaces;

cv::Mat1f thumbnail_of(const TrainingFrame& frame) { return cv::Mat1f(frame.thumbnail); }

// On a background, names alone say which frames are of one part: tiles of one face can look like shots of one.
bool of_one_part(const TrainingFrame& one, const TrainingFrame& other) {
  return one.seen.gauging ? one.example->part == other.example->part : one.part == other.part;
}

// The median, over some tiles, of the likeness to the nearest other part.
float usual_likeness(std::span<const TrainingFrame> frames, std::vector<int> tiles) {
  constexpr std::size_t kAsked = 31;
  constexpr std::size_t kMostCompared = 600;
  tiles.resize(std::min(tiles.size(), kMostCompared));
  std::vector<cv::Mat1f> thumbnails;
  for (const int tile : tiles) thumbnails.push_back(thumbnail_of(frames[tile]));
  std::vector<float> nearest(std::min(tiles.size(), kAsked));
  tbb::parallel_for(std::size_t{0}, nearest.size(), [&](std::size_t k) {
    const std::size_t asked = k * tiles.size() / nearest.size();
    std::vector<cv::Mat1f> others;
    for (std::size_t other = 0; other < tiles.size(); ++other) {
      if (!of_one_part(frames[tiles[asked]], frames[tiles[other]])) others.push_back(thumbnails[other]);
    }
    if (!others.empty()) nearest[k] = features::match_thumbnail(thumbnails[asked], others).front().likeness;
  });
  return fuzzy::quantile(nearest, 0.5);
}

// Each tile joins the group whose first tile it is most like, or starts one.
FaceGroups group_tiles(std::span<const TrainingFrame> frames, std::span<const int> tiles, float least_likeness) {
  FaceGroups groups;
  std::vector<cv::Mat1f> leaders;
  for (const int tile : tiles) {
    const cv::Mat1f thumbnail = thumbnail_of(frames[tile]);
    const std::vector<features::CoarseMatch> matches = features::match_thumbnail(thumbnail, leaders);
    if (!matches.empty() && matches.front().likeness >= least_likeness) {
      groups[matches.front().face].push_back(tile);
      continue;
    }
    groups.push_back({tile});
    leaders.push_back(thumbnail);
    if (groups.size() > kFaces.most_faces) break;
  }
  return groups;
}

// The tiles in groups that hold more than one part.
template <class PartOf>
double count_repeated(std::span<const TrainingFrame> frames, const FaceGroups& groups, PartOf part_of) {
  double count = 0;
  for (const std::vector<int>& group : groups) {
    const auto is_another = [&](int tile) { return part_of(frames[tile]) != part_of(frames[group.front()]); };
    if (std::ranges::any_of(group, is_another)) count += static_cast<double>(group.size());
  }
  return count;
}

// One tile as a face, with which the others of its group are aligned.
Prints first_tile_as_face(const TrainingFrame& tile, const CaptureOptions& options, double scale) {
  const features::Corners corners = tile.seen.corners().value();
  features::FaceAverage average(corners, scale, tile.seen.colour ? 3 : 1);
  average.add(read_pixels(tile, options), tile.seen.capture.outline,
              features::Warp::between(corners, average.first_corners(), {}), cv::Vec3f::all(1));
  return Prints({StoredFace::of(1, average, average.first_corners(), {})});
}

bool prints_lie_differently(std::span<const TrainingFrame> frames, const FaceGroups& groups,
                            const CaptureOptions& options) {
  constexpr std::size_t kAsked = 7;
  std::vector<double> offsets;
  for (const std::vector<int>& group : groups) {
    const TrainingFrame& first = frames[group.front()];
    const TrainingFrame& last = frames[group.back()];
    if (offsets.size() == kAsked || !first.seen.gauging || of_one_part(first, last)) continue;
    Observation seen = last.seen;
    first_tile_as_face(first, options, 1).recognise(read_pixels(last, options), seen);
    offsets.push_back(seen.print ? seen.print->registration.offset : 0);
  }
  return !offsets.empty() && fuzzy::quantile(offsets, 0.5) > kFaces.least_misregistration;
}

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
  for (const int index : group.first(std::min(group.size(), kFaces.most_averaged))) {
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

FaceGroups group_by_face(std::span<const TrainingFrame> frames, const Recipe& recipe, const Notify& warn) {
  std::vector<int> tiles;
  for (int index = 0; index < std::ssize(frames); ++index) {
    if (!frames[index].thumbnail.empty()) tiles.push_back(index);
  }
  const double needed = kFaces.repeated * std::ranges::count_if(frames, &TrainingFrame::good);
  if (tiles.empty() || static_cast<double>(tiles.size()) < needed) return {};
  const float usual = usual_likeness(frames, tiles);

  if (usual < (frames[tiles.front()].seen.gauging ? kFaces.repeats_on_tile : kFaces.repeats_in_frame)) return {};

  FaceGroups groups =
      group_tiles(frames, tiles, std::max(kFaces.least_likeness, 1 - kFaces.looser * (1 - usual) - kFaces.slack));
  if (groups.size() > kFaces.most_faces) {
    if (warn)
      warn(fmt::format("the print seems to have over {} faces, so it is inspected by its texture alone",
                       kFaces.most_faces));
    return {};
  }
  const bool repeats =
      count_repeated(frames, groups, [](const TrainingFrame& frame) { return frame.part; }) >= needed ||
      (count_repeated(frames, groups, [](const TrainingFrame& frame) { return frame.example->part; }) >= needed &&
       prints_lie_differently(frames, groups, recipe.capture));
  return repeats ? groups : FaceGroups();
}

void learn_faces(std::span<TrainingFrame> frames, const FaceGroups& groups, const Recipe& recipe,
                 ProgressMeter& progress, LearnedPrints& prints) {
  double pixels = 0;
  for (const std::vector<int>& group : groups) pixels += frames[group.front()].seen.capture.outline.pose.size.area();
  const double scale = std::min(1.0, std::sqrt(kFaces.most_pixels / pixels));

  std::map<std::string_view, int> half_of_part;
  std::vector<StoredFace> whole;
  std::array<std::vector<StoredFace>, 2> halves;
  for (int number = 1; const std::vector<int>& group : groups) {
    auto totals = average_halves(frames, group, recipe.capture, scale, progress, half_of_part);
    for (const int half : {0, 1}) totals.at(half).store(number, halves.at(half));
    totals[0].add(totals[1]);
    totals[0].store(number++, whole);
  }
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
