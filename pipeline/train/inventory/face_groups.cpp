#include "train/inventory/face_groups.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/inventory/face_learning.hpp"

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
  /// The same once they are aligned.
  double looser_aligned = 2;
  /// This share of the tiles must show a face that another shows too.
  double repeated = 0.65;
  std::size_t most_faces = 120;
  /// In pixels. Shots of one part show its pattern in the very same place, and a printer never does.
  double least_misregistration = 1;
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
  thumbnails.reserve(tiles.size());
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

// Nothing if the other tile does not show the face of the first.
std::optional<features::Registration> register_pair(const TrainingFrame& first, const TrainingFrame& other,
                                                    const CaptureOptions& options) {
  Observation seen = other.seen;
  first_tile_as_face(first, options, 1).recognise(read_pixels(other, options), seen);
  return seen.print ? std::optional(seen.print->registration) : std::nullopt;
}

// The median of a value of the registration of two parts of one group, over a few groups; zero if there are none.
double usual_within_groups(std::span<const TrainingFrame> frames, const FaceGroups& groups,
                           const CaptureOptions& options, double features::Registration::*value) {
  constexpr std::size_t kAsked = 7;
  std::vector<double> values;
  for (const std::vector<int>& group : groups) {
    const TrainingFrame& first = frames[group.front()];
    const TrainingFrame& last = frames[group.back()];
    if (values.size() < kAsked && !of_one_part(first, last))
      values.push_back(register_pair(first, last, options).value_or(features::Registration()).*value);
  }
  return values.empty() ? 0 : fuzzy::quantile(values, 0.5);
}

// Thumbnails of one face can differ, as where a sharp logo moves by half a cell. Once aligned, such tiles agree as well
// as any, and two faces that only share a border do not.
FaceGroups join_split_faces(std::span<const TrainingFrame> frames, const FaceGroups& groups,
                            const CaptureOptions& options) {
  FaceGroups joined;
  std::vector<cv::Mat1f> leaders;
  std::optional<double> usual;
  for (const std::vector<int>& group : groups) {
    const TrainingFrame& leader = frames[group.front()];
    const std::vector<features::CoarseMatch> matches = features::match_thumbnail(thumbnail_of(leader), leaders);
    if (!matches.empty() && matches.front().likeness >= kFaces.least_likeness) {
      if (!usual) usual = usual_within_groups(frames, groups, options, &features::Registration::likeness);
      std::vector<int>& earlier = joined[matches.front().face];
      const auto aligned = register_pair(frames[earlier.front()], leader, options);
      if (*usual > 0 && aligned && 1 - aligned->likeness < kFaces.looser_aligned * (1 - *usual)) {
        earlier.insert(earlier.end(), group.begin(), group.end());
        continue;
      }
    }
    joined.push_back(group);
    leaders.push_back(thumbnail_of(leader));
  }
  return joined;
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
  groups = join_split_faces(frames, groups, recipe.capture);
  const bool repeats =
      count_repeated(frames, groups, [](const TrainingFrame& frame) { return frame.part; }) >= needed ||
      (count_repeated(frames, groups, [](const TrainingFrame& frame) { return frame.example->part; }) >= needed &&
       frames[tiles.front()].seen.gauging &&
       usual_within_groups(frames, groups, recipe.capture, &features::Registration::offset) >
           kFaces.least_misregistration);
  return repeats ? groups : FaceGroups();
}

}  // namespace kilnsight
