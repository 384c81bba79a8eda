#include "station/journal/intake.hpp"

#include <xxhash.h>

#include "checks/check.hpp"
#include "station/journal/open_parts.hpp"

namespace kilnsight::station {

Fingerprint fingerprint(std::string_view bytes, Fingerprint seed) {
  return static_cast<Fingerprint>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

FileVersions inspected_files(Database& db) {
  FileVersions files;
  for (Statement row = db.query("SELECT name, size, modified, changed, content FROM files"); row.next();) {
    files[row.text(0)] = {row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
  }
  return files;
}

void note_file(Database& db, const std::string& name, const FileVersion& version) {
  db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", name, version.size, version.modified, version.changed,
         version.content);
}

void forget_file(Database& db, const std::string& name) { db.run("DELETE FROM files WHERE name = ?", name); }

std::optional<KnownRequest> find_request(Database& db, const std::string& key) {
  Statement row =
      db.query("SELECT content, open_part, json FROM requests LEFT JOIN records USING (result) WHERE key = ?", key);
  if (!row.next()) return std::nullopt;
  return KnownRequest{row.integer(0), row.integer(1), row.text(2)};
}

void note_request(Database& db, const std::string& key, Fingerprint content, RowId open_part, RowId result) {
  db.run("INSERT INTO requests VALUES (?, ?, ?, ?, nullif(?, 0))", key, timestamp_now(), content, open_part, result);
}

void answer_requests(Database& db, RowId open_part, RowId result) {
  db.run("UPDATE requests SET result = ? WHERE open_part = ? AND result IS NULL", result, open_part);
}

std::optional<Evidence> find_stale(Database& db, const std::string& camera, Fingerprint file, const Evidence& page) {
  std::optional<Evidence> stale;
  Statement row = db.query("SELECT content, width, height, strips FROM frames WHERE camera = ?", camera);
  while (row.next()) {
    if (row.integer(0) == file) return repeated_view(page);
    const std::string strips = row.text(3);
    features::FrameDigest earlier{cv::Size(row.integer(1), row.integer(2)),
                                  std::vector<std::uint64_t>(strips.size() / sizeof(std::uint64_t))};
    std::copy_n(strips.data(), std::span(earlier.strips).size_bytes(), reinterpret_cast<char*>(earlier.strips.data()));
    if (const auto lines = features::stale_lines(page.digest, earlier)) {
      if (lines->most) return repeated_view(page);
      stale = failed_view(page.file, Reason::damaged_frame,
                          lines_in_words(lines->run, page.heat_area.tl()) + " left from an earlier frame");
      stale->page = page.page;
    }
  }
  return stale;
}

void note_frame(Database& db, const std::string& camera, Fingerprint file, const features::FrameDigest& digest,
                int depth) {
  const Blob strips{{reinterpret_cast<const char*>(digest.strips.data()), std::span(digest.strips).size_bytes()}};
  db.run("INSERT INTO frames VALUES (NULL, ?, ?, ?, ?, ?, ?)", camera, timestamp_now(), file, digest.size.width,
         digest.size.height, strips);
  db.run("DELETE FROM frames WHERE id IN (SELECT id FROM frames WHERE camera = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
         camera, depth);
}

}  // namespace kilnsight::station
