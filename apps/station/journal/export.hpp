#pragma once

#include <filesystem>
#include <map>

#include "station/journal/database.hpp"
#include "station/part.hpp"

namespace kilnsight::station {

struct Export {
  std::filesystem::path folder;
  /// Images written for each label.
  std::map<std::string, int> images;
};

/// Writes the product's reviewed images to a new folder under `exports`, as class folders, with a mask for each image
/// that has boxes. The folder appears whole or not at all. Throws Refusal if there is nothing to write.
Export export_reviews(Database& db, const Product& product, const std::filesystem::path& exports);

}  // namespace kilnsight::station
