#pragma once

#include <nlohmann/json_fwd.hpp>

#include "station/journal/database.hpp"
#include "station/part.hpp"

// Sums for each minute, so that a chart of a week reads no result.
namespace kilnsight::station {

/// Counts the verdict and the frames of the part's present attempt.
void add_to_tallies(Database& db, const OpenPart& part, const Record& record);

/// Routes, defect classes and, for `product`, brightness and typicality over the last `minutes`, in even steps.
nlohmann::ordered_json trends_json(Database& db, const std::string& product, int minutes, Timestamp now);

}  // namespace kilnsight::station
