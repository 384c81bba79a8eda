#pragma once

#include "journal/database.hpp"
#include "station_settings.hpp"

namespace kilnsight::station {

/// The key, for `recall`, of the last result that the MQTT broker has confirmed.
inline constexpr std::string_view kPublishedKey = "published";

/// Drops a few of the oldest images and records that are past the limits, and says whether there may be more.
/// Open reviews, labelled parts and results that are still to be published always stay.
bool prune(Database& db, const StorageSettings& limits, Timestamp now);

std::int64_t image_bytes(Database& db);

}  // namespace kilnsight::station
