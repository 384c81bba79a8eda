#pragma once

#include <map>

#include "station/adapters/file_facts.hpp"
#include "station/adapters/folder_scan.hpp"
#include "station/journal/intake.hpp"
#include "station/journal/journal.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// The files in the hot folder that have a result. It knows them again under other names.
class KnownFiles {
 public:
  KnownFiles(Journal& journal, const WatchSettings& settings);

  const FileVersion* find(const std::string& name) const;
  /// Whether this name has stood for more than one image.
  bool is_reused(const std::string& name) const { return reused_.contains(name); }
  /// The known version, if this is a file whose folder was renamed. It need not be read to tell.
  const FileVersion* in_renamed_folder(const std::string& name, const FileVersion& version) const;
  /// Whether it is a known file that was renamed or moved, or one's copy in another folder. Both go by its content.
  bool was_moved(const std::string& name, const FileVersion& version) const;
  bool is_copy(const std::string& name, const FileVersion& version) const;

  /// For a version that the journal has noted with its result.
  void add(const std::string& name, const FileVersion& version);
  /// For one that gets no result of its own. The journal hears of it at `save`.
  void adopt(const std::string& name, const FileVersion& version);

  /// Before the files of a scan are looked at.
  void note_missing(const FolderScan& found);
  /// After: forgets the missing files that have not turned up, unless a file that waits may prove to be one of them.
  void forget_missing(const std::set<FileStamp>& waiting);
  /// Leaves alone the names that are `queued`, of which the journal may already hold a newer version. Throws Refusal.
  void save(const std::function<bool(const std::string&)>& queued);

 private:
  /// A version that is no longer under its name.
  struct Departed {
    std::string name;
    FileVersion version;
    int scans = 0;
  };

  void depart(const std::string& name);

  Journal& journal_;
  const WatchSettings& settings_;
  FileVersions files_;
  std::multimap<Fingerprint, std::string> by_content_;
  std::multimap<FileStamp, Departed> departed_;
  std::set<std::string> reused_;
  std::set<std::string> unsaved_;
};

}  // namespace kilnsight::station
