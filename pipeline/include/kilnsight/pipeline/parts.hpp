#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Receives warnings; the library never prints.
using Notify = std::function<void(const std::string& message)>;

struct ImageFile {
  std::filesystem::path path;
  /// The path below the folder that was given, as records show it.
  std::string name;
};

struct Part {
  std::string id;
  std::vector<ImageFile> images;
};

/// The images in these files and folders, grouped into parts, in a stable order.
std::vector<Part> find_parts(const std::vector<std::filesystem::path>& paths, const PartOptions& options,
                             const Notify& warn);

/// The id that `options.pattern` gives an image of this name, or else the name less its extension.
std::string part_id(const std::string& name, const PartOptions& options);

/// The paths in a list with one on each line, as `find` or a Windows editor writes it. "-" is standard input.
std::vector<std::filesystem::path> read_path_list(const std::filesystem::path& list);

}  // namespace kilnsight
