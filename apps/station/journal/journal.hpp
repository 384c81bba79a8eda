#pragma once

#include <functional>
#include <mutex>

#include "base/file_descriptor.hpp"
#include "station/journal/database.hpp"
#include "station/journal/id_mark.hpp"

namespace kilnsight::station {

/// The key, for `recall`, of the ids of results that were found to be lost, such as "6 to 9".
inline constexpr std::string_view kLostKey = "lost";

/// The station's memory: one SQLite file, with the images inside it, so that a result, its images and the note that
/// its file was inspected reach the disk together or not at all. The other files in this folder say what is stored.
class Journal {
 public:
  /// Throws InputError if another station uses the folder, or the journal is damaged or from a newer release.
  explicit Journal(const std::filesystem::path& folder);

  /// Runs `change` as one transaction, which is on disk when this returns. If it throws, nothing has changed.
  /// One that only looks costs no disk write.
  void write(const std::function<void(Database&)>& change);

  /// Runs `look`, which sees only what is on disk, on a connection of its own: readers delay nobody.
  auto read(auto&& look) const {
    Database reader(file_);
    reader.script("BEGIN");
    return look(reader);
  }

  /// Throws Refusal if the files on disk no longer hold what was written, as when one is deleted under the station.
  void check_whole();

 private:
  void skip_lost_ids();

  std::filesystem::path file_;
  FileDescriptor lock_;
  std::mutex mutex_;
  Database writer_;
  IdMark mark_;
};

/// Small values that outlive a restart, such as the chosen product.
std::optional<std::string> recall(Database& db, std::string_view key);
void remember(Database& db, std::string_view key, std::string_view value);
void forget(Database& db, std::string_view key);

}  // namespace kilnsight::station
