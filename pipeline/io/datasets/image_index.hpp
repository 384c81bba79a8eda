#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <unordered_map>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

/// Tells which image a label or a mask is for: the one of its name whose path has all the folders that its own has,
/// apart from those of the layout. Paths are below the data set's folder. Throws InputError if several images fit.
class ImageIndex {
 public:
  /// `images` must be sorted, and outlive it.
  explicit ImageIndex(const Names& images);

  std::optional<std::size_t> at(const std::filesystem::path& path) const;

  /// For a file that is named after its image. `name` is the image's, with or without its extension.
  std::optional<std::size_t> named_like(const std::string& file, const std::string& name) const;

  /// For a file that states the path of an image, as it was on whatever machine the labels were made.
  std::optional<std::size_t> stated_in(const std::string& file, const std::string& path) const;

  /// Whether any image has this name, whatever its folder.
  bool has(const std::string& name) const;

 private:
  /// Those of `words` that are the folder of some image.
  Names known(Names words) const;
  std::vector<std::size_t> fitting(const std::string& name, const Names& place) const;
  std::optional<std::size_t> choose(const std::string& file, const std::string& name, const Names& place,
                                    const Names& hints) const;

  const Names& images_;
  std::vector<Names> places_;
  std::set<std::string> folders_;
  /// By "folder/stem", for each of an image's folders and for none.
  std::unordered_map<std::string, std::vector<std::size_t>> by_folder_and_stem_;
};

}  // namespace kilnsight
