#include "station/journal/open_parts.hpp"

namespace kilnsight::station {
namespace {

std::vector<Shot> load_open_shots(Database& db, const OpenPart& part) {
  std::vector<Shot> shots;
  Statement row = db.query(
      "SELECT image, page, name, view, attempt, repeated, bytes FROM open_shots JOIN images ON id = image "
      "WHERE part = ? ORDER BY position",
      part.row);
  std::vector<Evidence> pages;
  while (row.next()) {
    const RowId image = row.integer(0);
    if (shots.empty() || shots.back().image != image) {
      pages = part.setup.product->inspector.analyse_bytes(row.text(6), row.text(2));
    }
    // A file that a new model cannot decode gives one page, which says so.
    const Evidence& page = pages[std::min(row.integer(1), std::ssize(pages) - 1)];
    shots.push_back({.view = row.text(3),
                     .attempt = static_cast<int>(row.integer(4)),
                     .evidence = row.integer(5) != 0 ? repeated_view(page) : page,
                     .image = image,
                     .stale = row.integer(5) != 0});
  }
  return shots;
}

}  // namespace

RowId store_image(Database& db, std::string_view bytes) {
  return db.insert("INSERT INTO images VALUES (NULL, ?)", Blob{bytes});
}

void save_open_part(Database& db, OpenPart& part) {
  part.row = db.integer(
      "INSERT INTO open_parts VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE "
      "SET time = ?2, part = ?3, source = ?4, lot = ?6, shadow = ?7, attempt = ?8, collecting = ?9 RETURNING id",
      part.row, timestamp_now(), part.id, part.source, part.setup.product->name, part.setup.lot, part.setup.shadow,
      part.attempt, part.collecting);
  for (std::size_t position = 0; position < part.shots.size(); ++position) {
    const Shot& shot = part.shots[position];
    db.run("INSERT OR IGNORE INTO open_shots VALUES (?, ?, ?, ?, ?, ?, ?, ?)", part.row, position, shot.image,
           shot.evidence.page, shot.evidence.file, shot.view, shot.attempt, shot.stale);
  }
}

void drop_open_part(Database& db, RowId row) { db.run("DELETE FROM open_parts WHERE id = ?", row); }

std::vector<OpenPart> load_open_parts(Database& db, const FindProduct& find_product, Duration lifetime, Instant now) {
  std::vector<OpenPart> parts;
  Statement row = db.query("SELECT id, time, part, source, product, lot, shadow, attempt, collecting FROM open_parts");
  while (row.next()) {
    OpenPart part{.row = row.integer(0),
                  .id = row.text(2),
                  .source = row.text(3),
                  .setup = {find_product(row.text(4)), row.text(5), row.integer(6) != 0},
                  .attempt = static_cast<int>(row.integer(7)),
                  .collecting = row.integer(8) != 0};
    // It waits in the journal for a start with a model.
    if (!part.setup.product) continue;
    part.deadline = now + lifetime - Duration(std::abs(timestamp_now() - row.integer(1)));
    part.lapsed = part.deadline <= now;
    part.shots = load_open_shots(db, part);
    parts.push_back(std::move(part));
  }
  return parts;
}

Evidence repeated_view(const Evidence& page) {
  Evidence repeated = failed_view(page.file, Reason::repeated_frame, "the camera sent the same frame again");
  repeated.page = page.page;
  return repeated;
}

}  // namespace kilnsight::station
