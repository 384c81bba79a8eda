#pragma once

#include <unordered_map>

#include "station/journal/database.hpp"
#include "station/part.hpp"

// What has come in already, so that nothing is inspected twice.
namespace kilnsight::station {

Fingerprint fingerprint(std::string_view bytes, Fingerprint seed = 0);

using FileVersions = std::unordered_map<std::string, FileVersion>;
FileVersions inspected_files(Database& db);
void note_file(Database& db, const std::string& name, const FileVersion& version);
void forget_file(Database& db, const std::string& name);

/// An earlier request with an idempotency key.
struct KnownRequest {
  Fingerprint content = 0;
  RowId open_part = 0;
  /// Empty while its part waits for more views.
  std::string json;
};
std::optional<KnownRequest> find_request(Database& db, const std::string& key);
void note_request(Database& db, const std::string& key, Fingerprint content, RowId open_part, RowId result);
/// Gives `result` to the requests that brought the earlier views of a part.
void answer_requests(Database& db, RowId open_part, RowId result);

/// `page` as a failed view, if its file or some of its pixels came with one of the camera's recent frames.
std::optional<Evidence> find_stale(Database& db, const std::string& camera, Fingerprint file, const Evidence& page);
/// Only the camera's last `depth` frames stay recent.
void note_frame(Database& db, const std::string& camera, Fingerprint file, const features::FrameDigest& digest,
                int depth);

}  // namespace kilnsight::station
