#include "station/journal/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cstring>

#include "kilnsight/pipeline/error.hpp"
#include "station/journal/schema.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

int open_data_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw InputError(fmt::format("{}: {}", folder.string(), std::strerror(errno)));
  return descriptor;
}

/// Also counts results that retention has dropped.
std::int64_t highest_id(Database& db) { return db.integer("SELECT seq FROM sqlite_sequence WHERE name = 'results'"); }

}  // namespace

Journal::Journal(const std::filesystem::path& folder) try
    : file_(folder / "journal.sqlite"), lock_(open_data_folder(folder)), writer_(file_), mark_(folder / "last-id") {
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw InputError(fmt::format("{}: another station is using this data folder", folder.string()));
  }
  const std::int64_t version = writer_.integer("PRAGMA user_version");
  if (version > std::ssize(kSchemaSteps)) {
    throw InputError(fmt::format("{}: this journal is from a newer release of Kilnsight", file_.string()));
  }
  if (version == 0) writer_.script("PRAGMA auto_vacuum = INCREMENTAL");
  // FULL syncs at each commit; by default a power cut may undo the last ones. Debian turns secure_delete on.
  writer_.script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = OFF;"
      "PRAGMA journal_size_limit = 67108864");
  for (std::int64_t step = version; step < std::ssize(kSchemaSteps); ++step) {
    write([&](Database& db) { db.script(fmt::format("{}; PRAGMA user_version = {}", kSchemaSteps[step], step + 1)); });
  }
  skip_lost_ids();
} catch (const PassingFailure& failure) {
  // systemd does not start the station again after an InputError.
  throw std::runtime_error(fmt::format("{}: {}", folder.string(), failure.what()));
} catch (const Refusal& failure) {
  throw InputError(fmt::format("{}: {}", folder.string(), failure.what()));
}

void Journal::skip_lost_ids() {
  write([&](Database& db) {
    const std::int64_t highest = highest_id(db);
    if (highest >= mark_.value()) return;
    remember(db, kLostKey, fmt::format("{} to {}", highest + 1, mark_.value()));
    db.run("DELETE FROM sqlite_sequence WHERE name = 'results'");
    db.run("INSERT INTO sqlite_sequence VALUES ('results', ?)", mark_.value());
  });
}

void Journal::check_whole() {
  std::unique_lock lock(mutex_);
  const std::int64_t written = mark_.value();
  lock.unlock();
  std::string cause = "it has lost results";
  try {
    if (read(highest_id) >= written) return;
  } catch (const Refusal& failure) {
    cause = failure.what();
  }
  throw Refusal(Refusal::Cause::storage, "the journal's files may have been deleted or replaced; " + cause);
}

void Journal::write(const std::function<void(Database&)>& change) {
  const std::scoped_lock lock(mutex_);
  try {
    writer_.script("BEGIN IMMEDIATE");
    change(writer_);
    const std::int64_t highest = highest_id(writer_);
    writer_.script("COMMIT");
    mark_.raise_to(highest);
  } catch (...) {
    writer_.roll_back();
    throw;
  }
}

std::optional<std::string> recall(Database& db, std::string_view key) {
  Statement row = db.query("SELECT value FROM state WHERE key = ?", key);
  if (!row.next()) return std::nullopt;
  return row.text(0);
}

void remember(Database& db, std::string_view key, std::string_view value) {
  db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value);
}

void forget(Database& db, std::string_view key) { db.run("DELETE FROM state WHERE key = ?", key); }

}  // namespace kilnsight::station
