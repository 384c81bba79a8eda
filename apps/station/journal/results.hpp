#pragma once

#include <nlohmann/json_fwd.hpp>

#include "station/journal/database.hpp"
#include "station/part.hpp"

// Results are only ever added: a review, or its undoing, is a result of its own.
namespace kilnsight::station {

struct StoredResult {
  RowId id = 0;
  std::string json;
};

/// Adds `fields` to history under a new id and the present time. `inspection` is the result that it is about.
StoredResult append_result(Database& db, const nlohmann::ordered_json& fields, RowId inspection = 0);

/// Gives an inspection whose images are kept the status that follows from its route.
void mark_unlabelled(Database& db, RowId inspection);

/// Records the verdict on the part's present attempt; with `exhibit`, also its images, heat maps and explanation.
StoredResult append_inspection(Database& db, const std::string& station, const OpenPart& part, const Record& record,
                               bool exhibit);

}  // namespace kilnsight::station
