#pragma once

#include <map>

#include "io/datasets/naming.hpp"

namespace kilnsight {

/// Files that speak for their own folder and those below it, as a list of classes does.
class NearestFiles {
 public:
  /// Keeps the files for whose name, in lower case, `is_wanted` holds.
  NearestFiles(const Names& files, bool (*is_wanted)(const std::string& name)) {
    for (const std::string& file : files) {
      if (is_wanted(lower_case(leaf_of(file)))) by_folder_[parent_of(file)].push_back(file);
    }
  }

  /// Those of the nearest folder that has any, from the file's own upwards.
  Names for_file(const std::string& file) const {
    for (std::string folder = parent_of(file);; folder = parent_of(folder)) {
      if (const auto found = by_folder_.find(folder); found != by_folder_.end()) return found->second;
      if (folder.empty()) return {};
    }
  }

 private:
  std::map<std::string, Names> by_folder_;
};

}  // namespace kilnsight
