#pragma once

#include "station/adapters/known_files.hpp"
#include "station/adapters/pending_files.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {

/// Hands each finished image in a folder to the service, once. The journal notes which version of a file was inspected
/// together with its result, so a file that the service has not answered for is simply found again. Only its own thread
/// touches the folder, since any call on a network share may hang.
class HotFolder {
 public:
  /// Throws InputError if the data folder is inside it.
  HotFolder(Service& service, WatchSettings settings);

  /// Says whether it has stopped. If it hangs in the folder it has not, and then it cannot be destroyed.
  bool stop();

 private:
  struct Submitted {
    std::string name;
    PendingFile file;
    std::future<Receipt> receipt;
  };

  void run(const std::stop_token& stop);
  void make_round();
  /// Tells the monitor that the folder answers.
  void show_life();
  void scan();
  bool is_taken(const std::string& name, const FileVersion& version);
  void submit_due();
  void submit(const std::string& name, PendingFile file);
  /// Whether a file that has been read holds an image that has its result already.
  bool needs_no_result(const std::string& name, const PendingFile& file) const;
  void collect(Submitted& submitted);
  void remove_inspected(const std::string& name);
  void report_lost(const std::string& name);
  bool is_queued(const std::string& name) const;
  /// The version that was last handed in.
  const FileVersion* last_taken(const std::string& name) const;
  std::string camera(const std::string& name) const;

  Service& service_;
  WatchSettings settings_;
  FolderEvents events_;
  KnownFiles known_;
  /// Files that teaching has seen while no product ran. They wait for one, and are not read again meanwhile.
  FileVersions shown_;
  PendingFiles pending_;
  std::deque<Submitted> submitted_;
  /// The name that each camera used last.
  std::map<std::string, std::string> last_names_;
  Instant next_scan_;
  Instant last_life_ = Clock::now();
  /// Whether the folder has hung since the last scan began.
  bool stalled_ = false;
  /// The folders that the last scan could not look into, and what was mounted then.
  FolderNames unseen_ = {""};
  Mounts mounts_;
  /// The last thing to go wrong since the folder was scanned.
  std::string trouble_;
  std::promise<void> scanned_;
  std::promise<void> stopped_;
  std::jthread thread_;
};

}  // namespace kilnsight::station
