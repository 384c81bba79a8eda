#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "checks/observation.hpp"

namespace kilnsight {

/// A face as a model keeps it.
struct StoredFace {
  /// From 1.
  int number = 0;
  /// Its planes, as one grey picture.
  std::string jpeg;
  features::Corners corners;
  std::vector<cv::Point2f> shown;
  cv::Mat thumbnail;
  /// Its colour, less that of the average face.
  features::Lab tint;

  static StoredFace of(int number, const features::FaceAverage& average, const features::Corners& corners,
                       const features::Lab& tint);
};

/// The faces of a printed product; none for any other. Cheap to copy, and any thread may use it.
class Prints {
 public:
  /// Whether a face is kept once it has been decoded.
  enum class Memory { keep, spare };

  Prints() = default;
  /// Throws std::invalid_argument for a face that is not sound.
  explicit Prints(std::vector<StoredFace> faces, Memory memory = Memory::keep);

  bool empty() const { return thumbnails_.empty(); }
  std::span<const StoredFace> faces() const { return empty() ? std::span<const StoredFace>() : *faces_; }
  /// Throws std::out_of_range for a number that no face has.
  std::shared_ptr<const features::Face> face(int number) const;

  /// Sets `seen.printed`, and `seen.print` if the tile shows one of the faces.
  void recognise(const cv::Mat& frame, Observation& seen) const;

  /// Recognises the face, measures how the tile differs from it as a whole, and returns `without_print`.
  cv::Mat compare(const cv::Mat& frame, Observation& seen) const;

  /// What the descriptors are given: the frame less its print, or as it is if no face was recognised.
  cv::Mat without_print(const cv::Mat& frame, const Observation& seen) const;

 private:
  struct Decoded {
    std::mutex mutex;
    std::shared_ptr<const features::Face> face;
  };

  std::shared_ptr<const std::vector<StoredFace>> faces_;
  std::vector<cv::Mat1f> thumbnails_;
  /// One for each face, if they are kept.
  std::shared_ptr<std::vector<Decoded>> decoded_;
};

}  // namespace kilnsight
