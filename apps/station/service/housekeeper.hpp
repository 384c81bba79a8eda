#pragma once

#include <condition_variable>
#include <thread>

#include "station/journal/journal.hpp"
#include "station/service/clock_watch.hpp"
#include "station/service/monitor.hpp"

namespace kilnsight::station {

/// Looks after the disk, on a thread of its own: applies retention, and knows whether results can be recorded.
class Housekeeper {
 public:
  Housekeeper(const StationSettings& settings, Journal& journal, Monitor& monitor);

  /// Why no result can be recorded; empty if all is well.
  std::string fault() const;
  /// The fault stands until a trial write succeeds.
  void write_failed(const std::string& why);

 private:
  void run(const std::stop_token& stop);
  /// Says whether there is more to prune.
  bool make_round();
  /// The time by which to tell ages.
  Timestamp read_clock();
  void set_fault(const std::string& fault);

  const StationSettings& settings_;
  Journal& journal_;
  Monitor& monitor_;
  ClockWatch clock_;
  Timestamp noted_time_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::string fault_;
  std::jthread thread_;
};

}  // namespace kilnsight::station
