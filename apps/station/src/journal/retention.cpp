#include "journal/retention.hpp"

#include <vector>

namespace kilnsight::station {
namespace {

// Small batches, because results wait while the journal is pruned.
constexpr int kExhibitBatch = 8;
constexpr int kRecordBatch = 500;
constexpr Timestamp kRequestLifetime = kDay;

bool prune_exhibits(Database& db, const StorageSettings& limits, Timestamp now) {
  std::vector<std::pair<std::int64_t, Timestamp>> oldest;
  for (Statement row = db.query("SELECT id, time FROM exhibits CROSS JOIN results ON id = result "
                                "WHERE coalesce(status, 'audit') = 'audit' ORDER BY result LIMIT ?",
                                kExhibitBatch);
       row.next();) {
    oldest.emplace_back(row.integer(0), row.integer(1));
  }
  for (const auto& [result, time] : oldest) {
    if (time >= now - limits.image_days * kDay && image_bytes(db) <= limits.image_bytes) return false;
    db.run("DELETE FROM exhibits WHERE result = ?", result);
    db.run("UPDATE results SET status = NULL WHERE id = ?", result);
  }
  return !oldest.empty();
}

bool prune_records(Database& db, Timestamp before) {
  db.run(R"sql(
    DELETE FROM results WHERE time < ?1 AND id IN (
      SELECT id FROM results AS this
      WHERE coalesce(status, 'audit') = 'audit'
        AND NOT EXISTS (SELECT 1 FROM results WHERE id = this.inspection AND status IN ('open', 'labelled'))
        AND id <= coalesce((SELECT CAST(value AS INTEGER) FROM state WHERE key = ?2), id)
      ORDER BY id LIMIT ?3))sql",
         before, kPublishedKey, kRecordBatch);
  return db.integer("SELECT changes()") > 0;
}

bool prune_requests(Database& db, Timestamp before) {
  db.run("DELETE FROM requests WHERE time < ? AND rowid IN (SELECT rowid FROM requests ORDER BY rowid LIMIT ?)", before,
         kRecordBatch);
  return db.integer("SELECT changes()") > 0;
}

}  // namespace

bool prune(Database& db, const StorageSettings& limits, Timestamp now) {
  const Timestamp oldest_record = now - limits.record_days * kDay;
  const bool more_exhibits = prune_exhibits(db, limits, now);
  const bool more_records = prune_records(db, oldest_record);
  const bool more_requests = prune_requests(db, now - kRequestLifetime);
  db.run("DELETE FROM tallies WHERE minute < ?", oldest_record / kMinute);
  db.run("DELETE FROM frames WHERE time < ?", now - limits.image_days * kDay);
  db.script("PRAGMA incremental_vacuum(4096)");
  return more_exhibits || more_records || more_requests;
}

std::int64_t image_bytes(Database& db) { return db.integer("SELECT value FROM state WHERE key = 'image_bytes'"); }

}  // namespace kilnsight::station
