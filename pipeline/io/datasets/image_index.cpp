#include "io/datasets/image_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

std::string index_key(const std::string& folder, const std::string& name) {
  return folder + "/" + name_key(without_image_extension(name));
}

/// Each once, however often a path repeats it.
Names merged(Names words, const Names& more) {
  words.insert(words.end(), more.begin(), more.end());
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

}  // namespace

ImageIndex::ImageIndex(const Names& images) : images_(images) {
  for (std::size_t image = 0; image < images.size(); ++image) {
    const Names& place = places_.emplace_back(merged(place_of(images[image]), {}));
    folders_.insert(place.begin(), place.end());
    for (const std::string& folder : merged(place, {""}))
      by_folder_and_stem_[index_key(folder, leaf_of(images[image]))].push_back(image);
  }
}

std::optional<std::size_t> ImageIndex::at(const std::filesystem::path& path) const {
  const auto [first, last] = std::equal_range(images_.begin(), images_.end(), path.lexically_normal().string());
  return first == last ? std::nullopt : std::optional<std::size_t>(first - images_.begin());
}

std::optional<std::size_t> ImageIndex::named_like(const std::string& file, const std::string& name) const {
  // Outside any layout, a folder without images is where the user keeps labels, under a name of their own.
  const bool in_layout = lies_in(file, FolderRole::labels) || lies_in(file, FolderRole::masks);
  // MVTec's masks belong to test/, whose numbers start again from 000.
  const bool is_mvtec = file.starts_with("ground_truth/");
  return choose(file, name, in_layout ? place_of(file) : known(place_of(file)), is_mvtec ? Names{"test"} : Names{});
}

std::optional<std::size_t> ImageIndex::stated_in(const std::string& file, const std::string& path) const {
  // A file such as instances_val.json names its split.
  std::string title = leaf_of(file);
  std::ranges::replace_if(
      title, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; }, '/');
  // The folders of an absolute path need not be those that the image is in today.
  const bool is_absolute = path.starts_with('/') || path.find(':') != std::string::npos;
  return choose(file, leaf_of(path), known(merged(place_of(file), place_of(is_absolute ? "" : path))),
                known(merged(place_of(title), place_of(path))));
}

bool ImageIndex::has(const std::string& name) const { return by_folder_and_stem_.contains(index_key("", name)); }

Names ImageIndex::known(Names words) const {
  std::erase_if(words, [&](const std::string& word) { return !folders_.contains(word); });
  return words;
}

std::vector<std::size_t> ImageIndex::fitting(const std::string& name, const Names& place) const {
  // Thousands of folders may each hold a top.jpg, so only the shortest list is searched.
  const std::vector<std::size_t>* fewest = nullptr;
  for (const std::string& folder : merged(place, {""})) {
    const auto found = by_folder_and_stem_.find(index_key(folder, name));
    if (found == by_folder_and_stem_.end()) return {};
    if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
  }
  std::vector<std::size_t> fit;
  std::ranges::copy_if(*fewest, std::back_inserter(fit),
                       [&](std::size_t image) { return std::ranges::includes(places_[image], place); });
  return fit;
}

std::optional<std::size_t> ImageIndex::choose(const std::string& file, const std::string& name, const Names& place,
                                              const Names& hints) const {
  Names wanted = merged(place, hints);
  std::vector<std::size_t> fit = fitting(name, wanted);
  if (fit.empty() && !hints.empty()) fit = fitting(name, wanted = merged(place, {}));
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(fit, is_better)) std::erase_if(fit, std::not_fn(is_better));
  };
  prefer([&](std::size_t image) { return parent_of(images_[image]) == parent_of(file); });
  prefer([&](std::size_t image) { return places_[image] == wanted; });
  prefer([&](std::size_t image) { return leaf_of(images_[image]) == name; });
  prefer([&](std::size_t image) { return without_image_extension(leaf_of(images_[image])) == name; });
  if (fit.size() > 1) {
    throw InputError(fmt::format("it could be for {} or for {}; rename one, or keep each label beside its image",
                                 in_quotes(images_[fit[0]]), in_quotes(images_[fit[1]])));
  }
  return fit.empty() ? std::nullopt : std::optional(fit.front());
}

}  // namespace kilnsight
