#include "prints/prints.hpp"

#include <algorithm>

#include "io/images/encoders.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {
namespace {

struct RecognitionOptions {
  /// Below either, a tile is taken to show another face. A third of a print can be missing above them.
  float least_likeness = 0.4F;
  double least_strength = 0.4;
  /// Thumbnails cannot choose between faces or turns that are this close, as with a border and a small logo.
  float tie = 0.04F;
  std::size_t most_tied = 6;
  /// Below this, the print may lie far off centre, and is looked for there too.
  float plain_likeness = 0.6F;
};
constexpr RecognitionOptions kRecognition;

// Its error is about one grey level, which is less than a camera's noise.
constexpr int kFaceQuality = 95;

}  // namespace

StoredFace StoredFace::of(int number, const features::FaceAverage& average, const features::Corners& corners,
                          const features::Lab& tint) {
  const cv::Mat1b planes = average.planes();
  return {number,          encode_jpeg(planes, kFaceQuality),          corners,
          average.shown(), features::print_thumbnail(planes, corners), tint};
}

Prints::Prints(std::vector<StoredFace> faces, Memory memory)
    : faces_(std::make_shared<const std::vector<StoredFace>>(std::move(faces))) {
  for (const StoredFace& face : *faces_) {
    if (face.thumbnail.type() != CV_32F || face.thumbnail.size() != cv::Size(1, 1) * features::kThumbnailSide)
      throw std::invalid_argument("a face's thumbnail has the wrong form");
    thumbnails_.emplace_back(face.thumbnail);
  }
  if (memory == Memory::keep) decoded_ = std::make_shared<std::vector<Decoded>>(faces_->size());
}

std::shared_ptr<const features::Face> Prints::face(int number) const {
  const auto index = std::ranges::find(faces(), number, &StoredFace::number) - faces().begin();
  if (index == std::ssize(faces())) throw std::out_of_range("the model has no such face");
  const auto decode = [&stored = faces()[index]] {
    const cv::Mat planes = decode_frames(stored.jpeg, {}).front();
    if (planes.type() != CV_8U) throw std::invalid_argument("a face's picture is not grey");
    return std::make_shared<const features::Face>(planes, stored.corners, stored.shown);
  };
  if (!decoded_) return decode();
  Decoded& kept = decoded_->at(index);
  const std::scoped_lock lock(kept.mutex);
  if (!kept.face) kept.face = decode();
  return kept.face;
}

void Prints::recognise(const cv::Mat& frame, Observation& seen) const {
  seen.printed = !empty();
  seen.print.reset();
  const std::optional<features::Corners> corners = seen.corners();
  if (empty() || !corners) return;
  const cv::Mat1f thumbnail = features::print_thumbnail(frame, *corners);
  auto matches = features::match_thumbnail(thumbnail, thumbnails_);
  if (matches.front().likeness < kRecognition.plain_likeness)
    matches = features::match_thumbnail(thumbnail, thumbnails_, features::Shifts::any);
  matches.resize(std::min(matches.size(), kRecognition.most_tied));
  for (const features::CoarseMatch& match : matches) {
    if (match.likeness < std::max(kRecognition.least_likeness, matches.front().likeness - kRecognition.tie)) break;
    const StoredFace& stored = faces()[match.face];
    features::Registration registration = features::register_face(frame, *corners, *face(stored.number), match);
    if (registration.strength > kRecognition.least_strength &&
        (!seen.print || registration.likeness > seen.print->registration.likeness)) {
      seen.print = {stored.number, std::move(registration), stored.tint};
    }
  }
}

cv::Mat Prints::compare(const cv::Mat& frame, Observation& seen) const {
  recognise(frame, seen);
  cv::Mat plain = without_print(frame, seen);
  if (seen.print) seen.print->blotches = features::strongest_blotches(plain, seen.corners().value());
  return plain;
}

cv::Mat Prints::without_print(const cv::Mat& frame, const Observation& seen) const {
  return seen.print ? features::remove_print(frame, seen.capture, *face(seen.print->face), seen.print->registration)
                    : frame;
}

}  // namespace kilnsight
