#pragma once

#include <set>

#include "adapters/folder_events.hpp"
#include "adapters/folder_scan.hpp"
#include "service/service.hpp"

namespace kilnsight::station {

/// Hands each finished image in a folder to the service, once. The journal notes which version of a file was inspected
/// together with its result, so a file that the service has not answered for is simply found again.
class HotFolder {
 public:
  HotFolder(Service& service, WatchSettings settings);

 private:
  /// A version of a file that has not been inspected.
  struct Candidate {
    FileVersion version;
    Instant noticed;
    Instant unchanged_since;
    Instant due;
    /// Whether a local program is known to have it open for writing.
    bool open = false;
  };

  struct Submitted {
    std::string name;
    Candidate candidate;
    std::future<Receipt> receipt;
  };

  void run(const std::stop_token& stop);
  void hear(const FolderEvent& event);
  void scan();
  void forget_missing(const FolderScan& found);
  /// Gives the file's candidate, if it is there and this version has not been inspected.
  Candidate* look_at(const std::string& name, Instant noticed);
  Instant due_time(const Candidate& candidate) const;
  void submit_due();
  void submit(const std::string& name, Candidate candidate);
  void collect(Submitted& submitted);
  void remove_inspected(const std::string& name);
  /// The version that was last handed in.
  const FileVersion* last_taken(const std::string& name) const;

  Service& service_;
  WatchSettings settings_;
  FolderEvents events_;
  FileVersions inspected_;
  std::map<std::string, Candidate> candidates_;
  /// Candidates whose turn has come, by their age.
  std::set<std::pair<std::int64_t, std::string>> due_;
  std::deque<Submitted> submitted_;
  Instant next_scan_;
  /// The folders that the last scan could not look into.
  FolderNames unseen_ = {""};
  /// The last thing to go wrong since the folder was scanned.
  std::string trouble_;
  std::jthread thread_;
};

}  // namespace kilnsight::station
