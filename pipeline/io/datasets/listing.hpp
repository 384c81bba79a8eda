#pragma once

#include "base/text.hpp"
#include "kilnsight/pipeline/parts.hpp"

namespace kilnsight {

/// Paths below a folder, sorted.
struct Listing {
  /// With any sub-folder that cannot be read, so that it is reported as unreadable.
  Names images;
  Names sidecars;
};

/// Follows links, but enters no folder twice. Warns of all that it leaves out, except sidecars.
/// Throws InputError if the folder itself cannot be read.
Listing list_folder(const std::filesystem::path& folder, const Notify& warn);

bool is_yaml(const std::string& name);

/// One warning for many files, if there are any: "<folder>: <what>: 'a' and 2 more".
void warn_of_files(const Notify& warn, const std::filesystem::path& folder, std::string_view what, const Names& names);

}  // namespace kilnsight
