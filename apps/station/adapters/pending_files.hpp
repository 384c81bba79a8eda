#pragma once

#include <map>

#include "station/adapters/file_facts.hpp"
#include "station/adapters/folder_events.hpp"
#include "station/adapters/folder_scan.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// A version of a file that has not been inspected.
struct PendingFile {
  FileVersion version;
  Instant noticed;
  Instant unchanged_since;
  Instant due;
  /// As Arrival::old.
  bool old = false;
  /// Whether it has been seen finished, so that an image is lost if it goes.
  bool finished = false;
  /// Whether it took the place of an unread image, so that it may soon be overwritten too.
  bool overwrote = false;
  /// Whether it has ever been seen with bytes in it. A file is also empty for a moment while it is overwritten.
  bool filled = false;

  /// What local programs were heard to do with it. Nothing is heard from a network share.
  struct Heard {
    bool anything = false;
    /// How often one began to write it anew, as far as can be told, and whether one is still at it.
    int writes = 0;
    bool writing = false;
  } heard;
  /// Whether that program has really written, and not only set the date.
  bool open = false;
  Glimpse glimpse;
  Heard at_glimpse;
};

/// The files that wait to be read. It knows when each is due, and notices those that are overwritten or deleted first.
class PendingFiles {
 public:
  struct Owner {
    /// Whether this version has been dealt with.
    std::function<bool(const std::string& name, const FileVersion&)> is_taken;
    /// Whether an image of this name has been taken before.
    std::function<bool(const std::string& name)> knows_name;
    std::function<void(const std::string& name)> lost;
  };

  /// A file that is dated over `longest_age` before it came is old.
  PendingFiles(const WatchSettings& settings, Duration longest_age, Owner owner)
      : settings_(settings), longest_age_(longest_age), owner_(std::move(owner)) {}

  void hear(const std::vector<FolderEvent>& events, Instant noticed);
  /// Gives the file, if it is there and this version has not been taken.
  PendingFile* look_at(const std::string& name, Instant noticed);
  /// Before the files of a scan are looked at, and after: a file that has gone is lost unless it turns up elsewhere.
  void note_missing(const FolderScan& found);
  void report_lost();

  /// Puts the files that are due in line, oldest first, once the last ones have had their turn.
  void line_up(Instant now);
  /// The first in line, and since when it is due. It stays the first until it is passed over.
  std::optional<std::pair<std::string, Instant>> next_due(Instant now);
  void pass_over() { due_.erase(due_.begin()); }
  const PendingFile& at(const std::string& name) const { return files_.at(name); }
  void erase(const std::string& name) { files_.erase(name); }
  /// For a file that was read but got no result.
  void put_back(const std::string& name, const PendingFile& file);

  bool empty() const { return files_.empty(); }
  std::set<FileStamp> stamps() const;

 private:
  struct Gone {
    std::string name;
    int scans = 0;
  };

  void note_event(FolderEvent::Kind kind, const std::string& name);
  void take_in_change(const std::string& name, PendingFile& file, const FileVersion& version, Instant noticed);
  /// Compares the file with the last glimpse of it, and says whether it plainly still holds that.
  bool check_for_overwriting(const std::string& name, PendingFile& file);
  Instant due_time(const PendingFile& file) const;

  const WatchSettings& settings_;
  Duration longest_age_;
  Owner owner_;
  std::map<std::string, PendingFile> files_;
  /// Files whose turn has come, by their date.
  std::set<std::pair<std::int64_t, std::string>> due_;
  std::multimap<FileStamp, Gone> gone_;
};

}  // namespace kilnsight::station
