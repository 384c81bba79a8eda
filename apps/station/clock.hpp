#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace kilnsight::station {

/// Deadlines use the steady clock, so that setting the time of day moves none of them.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::milliseconds;

/// Milliseconds since 1970, as the journal stores them.
using Timestamp = std::int64_t;
inline constexpr Timestamp kMinute = 60'000;
inline constexpr Timestamp kDay = kMinute * 60 * 24;

Timestamp timestamp_now();

/// Such as "2025-03-01T06:30:00.250Z".
std::string iso_time(Timestamp time);

}  // namespace kilnsight::station
