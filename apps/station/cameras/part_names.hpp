#pragma once

#include <map>
#include <mutex>
#include <set>

#include "station/part.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// Says which part a camera's frame shows. It has a PLC's number only where that is beyond doubt, since a slip would
/// give every part the verdict on another. Otherwise it is named after the time. Any thread may call it.
class PartNames {
 public:
  explicit PartNames(const StationSettings& settings);

  void trigger(PartNumber number, Instant now);
  /// For each frame that is inspected, in their order. After a lost frame, none of the triggers so far is known to fit.
  std::string name_frame(const std::string& camera, Instant now, bool after_lost_frame = false);

 private:
  /// Since a camera's last frame.
  struct Triggers {
    int count = 0;
    PartNumber number = 0;
    Instant time;
    /// Of that frame, if it had no trigger. The next trigger may be its own, come late.
    std::optional<Instant> unmatched_frame;
  };

  std::string name_by_time(const std::string& camera, Instant now);

  const Duration timeout_;
  const Duration together_;
  std::mutex mutex_;
  std::map<std::string, Triggers> triggers_;
  /// The part that was last named by time, and the cameras that have seen it.
  Timestamp named_ = 0;
  Instant named_at_;
  std::set<std::string> seen_by_;
};

}  // namespace kilnsight::station
