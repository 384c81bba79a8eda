#pragma once

#include <filesystem>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

/// Takes the masks out of a folder's images, and returns them. Where a name only hints at a mask, the pixels decide.
Names take_masks(const std::filesystem::path& folder, Names& images);

/// A mask's file name, less its extension and any ending such as "_mask".
std::string masked_name(const std::string& mask);

}  // namespace kilnsight
