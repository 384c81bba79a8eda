#include "station/service/clock_watch.hpp"

#include <cstdlib>

namespace kilnsight::station {
namespace {

/// Retention counts in days, so a smaller step, such as a change of time zone, does no harm.
constexpr Timestamp kLeastJump = kDay;
constexpr Timestamp kLongestStop = 31 * kDay;
constexpr std::chrono::hours kProbation{1};

}  // namespace

ClockWatch::ClockWatch(Timestamp last_believed, Timestamp time, Instant now)
    : believed_(last_believed),
      believed_at_(now),
      lead_(time - last_believed),
      lead_since_(now),
      may_be_stop_(lead_ >= 0 && lead_ <= kLongestStop) {}

ClockWatch::Reading ClockWatch::read(Timestamp time, Instant now) {
  const Timestamp expected = believed_ + std::chrono::duration_cast<Duration>(now - believed_at_).count();
  const Timestamp lead = time - expected;
  if (std::abs(lead - lead_) >= kLeastJump) {
    lead_ = lead;
    lead_since_ = now;
    may_be_stop_ = false;
  }
  const bool is_far = std::abs(lead) >= kLeastJump;
  if (is_far && now - lead_since_ < kProbation) {
    return {.believed = expected, .jump = may_be_stop_ ? std::nullopt : std::optional(lead), .leapt_at = leapt_at_};
  }
  if (is_far && !may_be_stop_) leapt_at_ = time;
  believed_ = time;
  believed_at_ = now;
  lead_ = 0;
  return {.believed = time, .leapt_at = leapt_at_};
}

}  // namespace kilnsight::station
