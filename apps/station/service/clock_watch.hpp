#pragma once

#include <optional>

#include "station/clock.hpp"

namespace kilnsight::station {

/// Checks the time of day against the steady clock, so that nothing is taken to be old because the clock has jumped.
/// A time that is far from the expected one is doubted until it comes back, or has run on evenly for an hour.
class ClockWatch {
 public:
  struct Reading {
    /// The time of day, or while that is doubted, what it should be.
    Timestamp believed = 0;
    /// How far the clock is ahead of that, unless it is believed or the station may just have been stopped for so long.
    std::optional<Timestamp> jump;
    /// When a jump was last believed. Times from before that no longer tell anything's age.
    std::optional<Timestamp> leapt_at;
  };

  /// `last_believed` is from when the station last ran.
  ClockWatch(Timestamp last_believed, Timestamp time, Instant now);

  Reading read(Timestamp time, Instant now);

 private:
  Timestamp believed_;
  Instant believed_at_;
  /// The clock's lead over the believed time, and since when it has had it.
  Timestamp lead_;
  Instant lead_since_;
  bool may_be_stop_;
  std::optional<Timestamp> leapt_at_;
};

}  // namespace kilnsight::station
