#pragma once

#include <filesystem>

// Checks on places to write, made before a long run rather than after it. Each throws std::system_error.
namespace kilnsight {

/// Creates the file's folder if need be, and checks that the file can be written there.
void prepare_output_file(const std::filesystem::path& file);

/// Creates the folder if need be, and checks that files can be made in it.
void prepare_output_folder(const std::filesystem::path& folder);

/// Where a file of this name goes below `folder`, whose subfolders are created. The name's root and any ".." are left
/// out, and a link that leads out of the folder is refused.
std::filesystem::path place_below(const std::filesystem::path& folder, const std::filesystem::path& name);

}  // namespace kilnsight
