#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "station/journal/database.hpp"
#include "station/part.hpp"

namespace kilnsight::station {

struct Export {
  std::filesystem::path folder;
  /// Images written for each label.
  std::map<std::string, int> images;
};

/// For a file that has none. Images are decoded by their content, so PNG's does for any format but JPEG.
std::string extension_for(std::string_view bytes);

/// Writes the product's reviewed images as class folders, with a mask for each image that has boxes. Gives their count
/// for each label.
std::map<std::string, int> write_reviews(Database& db, const Product& product, const std::filesystem::path& folder,
                                         const std::set<RowId>& held_back = {});

/// The same, in a new folder under `exports` that appears whole or not at all. Throws Refusal if there is nothing to
/// write.
Export export_reviews(Database& db, const Product& product, const std::filesystem::path& exports);

}  // namespace kilnsight::station
