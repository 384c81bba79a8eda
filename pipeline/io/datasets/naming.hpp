#pragma once

#include "base/text.hpp"
#include "kilnsight/pipeline/parts.hpp"

namespace kilnsight {

/// An image that was found: the folder that was given, which must outlive it, and the path below that.
struct FoundImage {
  const std::filesystem::path* folder = nullptr;
  std::string below;
};

/// A name for each image, all different: its path below its folder or, if two of those are equal, every image's path
/// below the folder that holds them all.
Names distinct_names(const std::vector<FoundImage>& images);

/// The part of each image. Only `pattern` ever gives two images the same id.
Names part_ids(const std::vector<FoundImage>& images, const Names& names, const PartOptions& options,
               const Notify& warn);

/// Equal for names that differ only in case, in the spaces around them, or in how Unicode spells them: macOS stores the
/// accent of a file's name apart from its letter, and labelling tools do not.
std::string name_key(std::string_view name);

/// What follows the last "/", and what comes before it.
inline std::string leaf_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }
inline std::string parent_of(const std::string& path) {
  return path.substr(0, path.find('/') == path.npos ? 0 : path.rfind('/'));
}

/// The absolute path, without "." or "..", and ending in "/".
std::string folder_prefix(const std::filesystem::path& folder);

/// Shortens one such prefix to the deepest folder that also holds `other`.
void keep_common_folder(std::string& prefix, std::string_view other);

}  // namespace kilnsight
