#include "kilnsight/pipeline/parts.hpp"

#include <unordered_map>
#include <unordered_set>

#include "io/datasets/listing.hpp"
#include "io/datasets/masks/mask_files.hpp"
#include "io/datasets/naming.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// A data set's masks are no photographs of parts.
Names photographs_in(const fs::path& folder, const Notify& warn) {
  Names images = list_folder(folder, warn).images;
  warn_of_files(warn, folder, "left out masks", take_masks(folder, images));
  return images;
}

std::string absolute_name(const fs::path& file) { return folder_prefix(file.parent_path()) + file.filename().string(); }

}  // namespace

std::vector<Part> find_parts(const std::vector<fs::path>& paths, const PartOptions& options, const Notify& warn) {
  // Files that are given one by one are named as if the folder that holds them all had been given.
  std::vector<bool> is_folder;
  std::string common;
  for (const fs::path& path : paths) {
    std::error_code error;
    is_folder.push_back(fs::is_directory(path, error));
    if (error && paths.size() == 1) throw InputError(path, error.message());
    if (is_folder.back()) continue;
    const std::string folder = folder_prefix(path.parent_path());
    if (common.empty()) common = folder;
    keep_common_folder(common, folder);
  }
  const fs::path folder_of_files = common;

  std::vector<FoundImage> found;
  std::vector<std::string> files;
  std::unordered_set<std::string> seen;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (is_folder[i]) {
      const std::string prefix = folder_prefix(paths[i]);
      for (std::string& below : photographs_in(paths[i], warn)) {
        if (paths.size() > 1 && !seen.insert(prefix + below).second) continue;
        files.push_back((paths[i] / below).string());
        found.push_back({&paths[i], std::move(below)});
      }
    } else if (const std::string name = absolute_name(paths[i]); seen.insert(name).second) {
      files.push_back(paths[i].string());
      found.push_back({&folder_of_files, name.substr(common.size())});
    }
  }

  Names names = distinct_names(found);
  const Names ids = part_ids(found, names, options, warn);
  std::vector<Part> parts;
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [entry, is_new] = index_of.try_emplace(ids[i], parts.size());
    if (is_new) parts.push_back({.id = ids[i]});
    parts[entry->second].images.push_back({std::move(files[i]), std::move(names[i])});
  }
  return parts;
}

}  // namespace kilnsight
