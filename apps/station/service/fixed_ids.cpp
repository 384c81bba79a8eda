#include "station/service/fixed_ids.hpp"

#include <algorithm>

namespace kilnsight::station {
namespace {

/// A part that is sent through once or twice more keeps an id of its own.
constexpr int kPartsWithOneId = 3;
constexpr int kRecentResults = 16;
constexpr std::size_t kRecentIntervals = 8;
/// A camera that fires twice must not narrow the spread to less than files take to arrive.
constexpr Duration kShortestInterval{200};

}  // namespace

bool has_fixed_id(Database& db, const Analysed& image) {
  const Arrival& arrival = image.arrival;
  if (arrival.part.find_first_of(kDigits) == std::string::npos &&
      arrival.part == part_id(arrival.name, image.setup.product->inspector.recipe().parts)) {
    return true;
  }
  return db.integer(
             "SELECT count(*) FROM (SELECT part, kind, route FROM results ORDER BY id DESC LIMIT ?) "
             "WHERE part = ? AND kind = 'inspection' AND route != 'resample'",
             kRecentResults, arrival.part) >= kPartsWithOneId;
}

void Pace::see(const std::string& part, const std::string& view, Instant noticed) {
  if (noticed == kBeforeStart) return;
  // A longer interval would not narrow the spread.
  const Duration longest = 2 * longest_spread_;
  std::erase_if(last_shots_, [&](const auto& shot) { return noticed - shot.second > longest; });
  const auto [last, is_first] = last_shots_.try_emplace({part, view}, noticed);
  const auto interval = std::chrono::duration_cast<Duration>(noticed - std::exchange(last->second, noticed));
  intervals_.push_back(is_first ? longest : std::max(interval, kShortestInterval));
  if (intervals_.size() > kRecentIntervals) intervals_.pop_front();
}

Duration Pace::spread() const {
  Duration spread = longest_spread_;
  for (const Duration interval : intervals_) spread = std::min(spread, interval / 2);
  return spread;
}

bool Pace::came_together(Instant first, Instant second) const {
  return std::min(first, second) != kBeforeStart && std::chrono::abs(second - first) < spread();
}

}  // namespace kilnsight::station
