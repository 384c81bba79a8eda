#pragma once

#include <deque>
#include <map>

#include "station/journal/database.hpp"
#include "station/service/analysis.hpp"

// Cameras that write `top/image.jpg` and `side/image.jpg` give every part one id. Only time then tells which views are
// of one part, and a missed shot must not make a part of one's side and the next one's top.
namespace kilnsight::station {

/// Whether the id comes from a file's name and has no digit, or several of the last parts had it too.
bool has_fixed_id(Database& db, const Analysed& image);

/// Learns how fast parts with a fixed id follow each other.
class Pace {
 public:
  explicit Pace(Duration longest_spread) : longest_spread_(longest_spread) {}

  void see(const std::string& part, const std::string& view, Instant noticed);
  /// How far apart the views of one part may come: well under the time from one part to the next.
  Duration spread() const;
  bool came_together(Instant first, Instant second) const;

 private:
  Duration longest_spread_;
  std::map<std::pair<std::string, std::string>, Instant> last_shots_;
  /// The last few between two shots of one view.
  std::deque<Duration> intervals_;
};

}  // namespace kilnsight::station
