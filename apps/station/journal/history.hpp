#pragma once

#include <array>
#include <map>

#include "station/journal/results.hpp"

// Looking things up in the journal.
namespace kilnsight::station {

/// Filters that name a column, which must equal the value.
inline constexpr std::array kExactFilters = {"part",  "product", "lot",    "model", "route", "reason",
                                             "class", "kind",    "status", "grade", "shade", "calibre"};

struct HistoryQuery {
  /// Any of kExactFilters; `search`, a piece of the part's id; `since` and `until`, as ISO 8601 times.
  std::map<std::string, std::string> filters;
  bool oldest_first = false;
  /// The last id of the page before.
  std::optional<RowId> cursor;
  int limit = 100;
};

/// Throws Refusal, naming `filter`, unless the text is an ISO 8601 time.
Timestamp parse_time(Database& db, const std::string& filter, const std::string& text);

/// Throws Refusal for a filter that it does not know or cannot read.
std::vector<StoredResult> find_results(Database& db, const HistoryQuery& query);

/// Throws Refusal if there is none.
std::string result_json(Database& db, RowId id);

/// An inspection with its status, standing review, shots and explanation. `id` may be that of one of its reviews.
nlohmann::ordered_json dossier_json(Database& db, RowId id);

struct KeptShot {
  std::string file_bytes;
  int page = 0;
  std::string product;
};
/// Both throw Refusal if the shot is not kept.
KeptShot kept_shot(Database& db, RowId result, int position);
std::string kept_heat(Database& db, RowId result, int position);

RowId last_result(Database& db);
std::int64_t open_reviews(Database& db);

}  // namespace kilnsight::station
