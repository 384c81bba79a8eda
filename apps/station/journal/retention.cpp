#include "station/journal/retention.hpp"

#include <fmt/core.h>

#include <vector>

namespace kilnsight::station {
namespace {

// Small batches, because results wait while the journal is pruned.
constexpr int kExhibitBatch = 8;
constexpr int kRecordBatch = 500;
constexpr Timestamp kRequestLifetime = kDay;
constexpr Timestamp kFrameLifetime = 30 * kDay;

bool prune_exhibits(Database& db, Timestamp before, std::int64_t most_bytes) {
  std::vector<std::pair<std::int64_t, Timestamp>> oldest;
  Statement row = db.query(
      "SELECT id, time FROM results INDEXED BY results_droppable WHERE status IN ('audit', 'kept') ORDER BY id LIMIT ?",
      kExhibitBatch);
  while (row.next()) oldest.emplace_back(row.integer(0), row.integer(1));
  for (const auto& [result, time] : oldest) {
    if (time >= before && image_bytes(db) <= most_bytes) return false;
    db.run("DELETE FROM exhibits WHERE result = ?", result);
    db.run("UPDATE results SET status = NULL WHERE id = ?", result);
  }
  return !oldest.empty();
}

bool prune_records(Database& db, Timestamp before, Timestamp now) {
  // Time has no index, so the search stops at the first result that is young enough.
  const std::int64_t young = db.integer(
      "SELECT coalesce((SELECT id FROM results WHERE time BETWEEN ? AND ? ORDER BY id), (SELECT max(id) + 1 FROM "
      "results))",
      before, now);
  db.run(R"sql(
    DELETE FROM results WHERE id IN (
      SELECT id FROM results AS this
      WHERE id < ?1 AND time < ?2 AND coalesce(status, '') NOT IN ('open', 'labelled')
        AND NOT EXISTS (SELECT 1 FROM results WHERE id = this.inspection AND status IN ('open', 'labelled'))
        AND id <= coalesce((SELECT CAST(value AS INTEGER) FROM state WHERE key = ?3), id)
      ORDER BY id LIMIT ?4))sql",
         young, before, kPublishedKey, kRecordBatch);
  return db.integer("SELECT changes()") > 0;
}

bool prune_table(Database& db, const std::string& table, Timestamp before) {
  db.run(
      fmt::format("DELETE FROM {0} WHERE time < ? AND rowid IN (SELECT rowid FROM {0} ORDER BY rowid LIMIT ?)", table),
      before, kRecordBatch);
  return db.integer("SELECT changes()") > 0;
}

}  // namespace

std::optional<Timestamp> last_believed_time(Database& db) {
  const Timestamp time = db.integer(
      "SELECT coalesce((SELECT value FROM state WHERE key = 'clock'), (SELECT time FROM results ORDER BY id DESC))");
  return time == 0 ? std::nullopt : std::optional(time);
}

void note_believed_time(Database& db, Timestamp time) { db.run("REPLACE INTO state VALUES ('clock', ?)", time); }

void count_ages_from(Database& db, Timestamp time) { db.run("REPLACE INTO state VALUES ('ages_from', ?)", time); }

bool prune(Database& db, const StorageSettings& limits, Timestamp now) {
  const Timestamp ages_from = db.integer("SELECT value FROM state WHERE key = 'ages_from'");
  const auto older_than = [&](Timestamp age) { return now - age < ages_from ? 0 : now - age; };
  const Timestamp oldest_record = older_than(limits.record_days * kDay);
  const bool more_exhibits = prune_exhibits(db, older_than(limits.image_days * kDay), limits.image_bytes);
  const bool more_records = prune_records(db, oldest_record, now);
  const bool more_requests = prune_table(db, "requests", older_than(kRequestLifetime));
  const bool more_frames = prune_table(db, "frames", older_than(kFrameLifetime));
  db.run("DELETE FROM tallies WHERE minute < ?", oldest_record / kMinute);
  db.script("PRAGMA incremental_vacuum(4096)");
  return more_exhibits || more_records || more_requests || more_frames;
}

std::int64_t image_bytes(Database& db) { return db.integer("SELECT value FROM state WHERE key = 'image_bytes'"); }

}  // namespace kilnsight::station
