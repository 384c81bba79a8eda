#include "report/records/sorter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/outputs.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "io/images/image_file.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

bool have_same_bytes(const fs::path& first, const fs::path& second) {
  std::error_code error;
  if (!fs::is_regular_file(second, error) || fs::file_size(first) != fs::file_size(second)) return false;
  std::ifstream one(first, std::ios::binary);
  std::ifstream other(second, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(one), Bytes(), Bytes(other), Bytes());
}

}  // namespace

Sorter::Sorter(const fs::path& folder, Method method, Notify warn) : method_(method), warn_(std::move(warn)) {
  prepare_output_folder(folder);
  folder_ = fs::canonical(folder);
  const fs::path accepted = name_of(Route::accept);
  accepted_bins_ = {accepted};
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / accepted, missing)) {
    if (entry.is_directory(missing)) accepted_bins_.push_back(accepted / entry.path().filename());
  }
}

bool Sorter::holds(const fs::path& path) const {
  // A sorted link lies where it is, not where it points.
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path).parent_path(), error) / path.filename();
  const auto [outer, inner] = std::ranges::mismatch(folder_, place);
  return outer == folder_.end() && inner != place.end() && from_name<Route>(inner->string()).has_value();
}

void Sorter::leave_out_sorted(const std::vector<fs::path>& given, std::vector<Part>& parts) const {
  std::error_code error;
  const auto is_asked_for = [&](const fs::path& path) { return holds(path) || fs::equivalent(path, folder_, error); };
  if (std::ranges::any_of(given, is_asked_for)) return;

  std::size_t left_out = 0;
  for (Part& part : parts)
    left_out += std::erase_if(part.images, [&](const ImageFile& image) { return holds(image.path); });
  std::erase_if(parts, [](const Part& part) { return part.images.empty(); });
  if (left_out == 0) return;
  warn_(fmt::format("left out {} already sorted into {}", wording::counted(left_out, "image"),
                    printable(folder_.string())));
}

void Sorter::add(const Part& part, const Record& record) const {
  fs::path bin = name_of(record.route);
  std::string box = fmt::to_string(fmt::join(box_of(record), "_"));
  std::ranges::replace(box, ' ', '-');
  if (record.route == Route::accept && !box.empty()) bin /= box;
  for (const ImageFile& image : part.images) add(image, bin);
}

void Sorter::add(const ImageFile& image, const fs::path& bin) const {
  std::error_code error;
  if (!fs::is_regular_file(image.path, error) || ::access(image.path.c_str(), R_OK) != 0 ||
      fs::file_size(image.path, error) > kMaxImageBytes) {
    warn_(fmt::format("{} cannot be read, so it is not sorted", printable(image.path.string())));
    return;
  }
  const fs::path name = fs::path(image.name).relative_path();
  const fs::path wanted = place_below(folder_, bin / name);
  for (const fs::path& earlier : accepted_bins_) {
    if (earlier == bin || !have_same_bytes(image.path, folder_ / earlier / name)) continue;
    warn_(fmt::format("{} is left from an earlier run, and its route is now {}",
                      printable((folder_ / earlier / name).string()), printable(bin.string())));
  }
  fs::path target = wanted;
  for (int number = 2; fs::exists(fs::symlink_status(target)); ++number) {
    if (have_same_bytes(image.path, target)) return;
    target.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  }
  if (method_ == Method::link) {
    fs::create_symlink(fs::canonical(image.path), target);
  } else {
    write_file(target, read_file(image.path, kMaxImageBytes), Sync::later);
  }
}

}  // namespace kilnsight
