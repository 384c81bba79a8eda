#include "station/teach/training_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "io/images/image_file.hpp"
#include "station/journal/export.hpp"
#include "station/journal/intake.hpp"
#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kIdMask = (std::int64_t{1} << 53) - 1;
constexpr std::string_view kShadesFolder = "shades/";

std::optional<TrainingImage> image_at(const fs::path& file, const fs::path& folder) {
  const std::string stem = file.stem();
  TrainingImage image{.label = file.parent_path().lexically_relative(folder), .file = file};
  const bool numbered = std::from_chars(stem.data(), stem.data() + stem.size(), image.id).ec == std::errc();
  return numbered && has_image_extension(file.native()) && !image.label.starts_with("masks") ? std::optional(image)
                                                                                             : std::nullopt;
}

/// It would be read as a class with no image.
void remove_if_empty(const fs::path& folder) {
  std::error_code not_empty;
  fs::remove(folder, not_empty);
}

}  // namespace

std::vector<TrainingImage> TrainingImages::list() const {
  std::vector<std::pair<fs::file_time_type, TrainingImage>> found;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_, missing)) {
    if (auto image = image_at(entry.path(), folder_))
      found.emplace_back(entry.last_write_time(missing), std::move(*image));
  }
  std::ranges::sort(found, std::greater(), [](const auto& each) { return std::pair(each.first, each.second.id); });
  std::vector<TrainingImage> images;
  images.reserve(found.size());
  for (auto& [time, image] : found) images.push_back(std::move(image));
  return images;
}

TrainingImage TrainingImages::find(std::int64_t id) const {
  const std::string stem = std::to_string(id);
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_, missing)) {
    if (entry.path().native().find(stem) == std::string::npos) continue;
    if (const auto image = image_at(entry.path(), folder_); image && image->id == id) return *image;
  }
  throw Refusal(Refusal::Cause::unknown, fmt::format("this product has no image {}", id));
}

void TrainingImages::check(const std::string& label) {
  check_label(label.starts_with(kShadesFolder) ? label.substr(kShadesFolder.size()) : label);
}

void TrainingImages::remove(std::int64_t id) const {
  const fs::path file = find(id).file;
  fs::remove(file);
  remove_if_empty(file.parent_path());
}

bool TrainingImages::add(const std::string& label, std::string_view bytes, const CaptureOptions& capture) const {
  check(label);
  decode_frames(bytes, capture);
  const std::string name = fmt::format("{}{}", fingerprint(bytes) & kIdMask, extension_for(bytes));
  fs::create_directories(folder_ / label);
  for (const fs::path& parent : {folder_, folder_ / kShadesFolder}) {
    std::error_code missing;
    for (const fs::path& other : fs::directory_iterator(parent, missing)) {
      if (!fs::exists(other / name, missing)) continue;
      fs::rename(other / name, folder_ / label / name);
      remove_if_empty(other);
      return false;
    }
  }
  write_file(folder_ / label / name, bytes);
  return true;
}

}  // namespace kilnsight::station
