#pragma once

#include <nlohmann/json_fwd.hpp>

#include "station/service/monitor.hpp"

namespace kilnsight::station {

/// The station at one moment, from which every protocol tells the same story.
struct Status {
  /// False once it has begun to stop.
  bool online = false;
  /// Why no result can be recorded; empty if all is well.
  std::string fault;
  int queued = 0;
  Setup setup;
  Alarms alarms;
  RowId last_result = 0;
  /// When the thread that records results last showed life.
  Instant last_tick;

  bool working() const { return online && fault.empty(); }
};

/// The fields that change seldom: station, state, product, model, lot, shadow and alarms.
nlohmann::ordered_json status_json(const std::string& station, const Status& status);

}  // namespace kilnsight::station
