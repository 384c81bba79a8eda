#include "station/clock.hpp"

#include <fmt/chrono.h>

namespace kilnsight::station {

Timestamp timestamp_now() {
  return std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string iso_time(Timestamp time) {
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(time / 1000)), time % 1000);
}

}  // namespace kilnsight::station
