#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "base/file_descriptor.hpp"
#include "station/clock.hpp"

namespace kilnsight::station {

struct FolderEvent {
  enum class Kind { writing, closed, dated, renamed, moved_away, new_folder };
  Kind kind = Kind::writing;
  /// Below the watched folder.
  std::string name;
};

/// Hints from inotify. They make a hot folder quick, but none comes from a network share and any may be lost.
class FolderEvents {
 public:
  FolderEvents();

  /// `prefix` goes before the names of the folder's files.
  void watch(const std::filesystem::path& folder, const std::string& prefix);
  /// Returns when something has happened, or after `longest`.
  std::vector<FolderEvent> wait(Duration longest);

 private:
  FileDescriptor inotify_;
  std::map<int, std::string> prefixes_;
};

}  // namespace kilnsight::station
