#pragma once

#include "station/journal/database.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// The key, for `recall`, of the last result that the MQTT broker has confirmed.
inline constexpr std::string_view kPublishedKey = "published";

/// The time of day at which the station was last known to run; unset for a new journal.
std::optional<Timestamp> last_believed_time(Database& db);
void note_believed_time(Database& db, Timestamp time);
/// Once a jump of the clock is believed, nothing is taken to be older than the jump.
void count_ages_from(Database& db, Timestamp time);

/// Drops a few of the oldest images and records that are past the limits, and says whether there may be more.
/// Open reviews, labelled parts and results that are still to be published always stay.
bool prune(Database& db, const StorageSettings& limits, Timestamp now);

std::int64_t image_bytes(Database& db);

}  // namespace kilnsight::station
