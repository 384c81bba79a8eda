#pragma once

#include <string>
#include <string_view>

#include "kilnsight/pipeline/names.hpp"

// What the names of folders mean in the layouts that labelling tools write. Paths have "/" and end in a file's name.
namespace kilnsight {

enum class FolderRole {
  /// A name of the user's own, such as a class.
  named,
  split,
  images,
  labels,
  masks,
  /// Other views of the same labels, such as masks by instance and previews.
  by_products,
};

FolderRole role_of(std::string_view folder);

/// The folders that lead to a file.
Names folders_of(std::string_view path);

bool lies_in(std::string_view path, FolderRole role);

/// The first of a file's folders that the user named; empty if there is none.
std::string named_folder(std::string_view path);

/// The NAME of a file in shades/NAME/; empty for any other.
std::string shade_folder(std::string_view path);

/// What the path of an image shares with that of its label: the folders in lower case, less images/, labels/ and so on.
Names place_of(std::string_view path);

/// Whether a folder of this name would be read as a class of defects, and not as good or as a part of some layout.
bool can_name_a_defect(const std::string& folder);

}  // namespace kilnsight
