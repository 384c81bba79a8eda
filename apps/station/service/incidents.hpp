#pragma once

#include "station/journal/journal.hpp"
#include "station/service/monitor.hpp"

namespace kilnsight::station {

/// Harm that is done, so that no cause is left to clear its alarm. The alarm is latched: it stands, also across a
/// restart, until someone acknowledges it. Any thread may call it.
class Incidents {
 public:
  Incidents(Journal& journal, Monitor& monitor);

  /// Adds a sentence to the alarm's message.
  void report(Alarm alarm, const std::string& sentence);
  /// Clears one latched alarm, or all of them. Throws Refusal if the journal fails.
  void acknowledge(std::optional<Alarm> alarm = std::nullopt);

 private:
  Journal& journal_;
  Monitor& monitor_;
  std::mutex mutex_;
  std::map<Alarm, std::string> messages_;
};

}  // namespace kilnsight::station
