#pragma once

#include <filesystem>
#include <vector>

#include "station/part.hpp"

namespace kilnsight::station {

struct TrainingImage {
  /// From its content, and small enough for JavaScript.
  std::int64_t id = 0;
  /// Its folder in the data set: `good`, a defect's name, or `shades/NAME`.
  std::string label;
  std::filesystem::path file;
};

/// A product's own images, as a data set that `kilnsight train` reads too.
class TrainingImages {
 public:
  explicit TrainingImages(const std::filesystem::path& product_folder) : folder_(product_folder / "images") {}

  const std::filesystem::path& folder() const { return folder_; }
  /// Newest first.
  std::vector<TrainingImage> list() const;
  /// Throws Refusal if there is none.
  TrainingImage find(std::int64_t id) const;

  /// Throws Refusal for a label that cannot be a folder of the data set.
  static void check(const std::string& label);
  void remove(std::int64_t id) const;
  /// Says whether the image is new; one that is there under another label moves. Throws Refusal for a bad label, and
  /// InputError for bytes that `capture` cannot decode.
  bool add(const std::string& label, std::string_view bytes, const CaptureOptions& capture) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace kilnsight::station
