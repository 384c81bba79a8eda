#pragma once

#include <array>
#include <map>
#include <mutex>

#include "kilnsight/pipeline/names.hpp"
#include "station/part.hpp"
#include "station/service/drift.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

// clang-format off
/// In the order of their bits in the Modbus alarm register.
enum class Alarm { silent_camera, repeated_frames, not_accepted, backlog, disk, exposure_drift, texture_drift,
                   hot_folder, broker, withdrawn_accept, lost_image, lost_results, clock, missing_checks, camera };
inline Names spellings(Alarm) {
  return {"silent_camera", "repeated_frames", "not_accepted", "backlog", "disk", "exposure_drift", "texture_drift",
          "hot_folder", "broker", "withdrawn_accept", "lost_image", "lost_results", "clock", "missing_checks",
          "camera"};
}
// clang-format on

struct StandingAlarm {
  std::string message;
  /// Whether it waits to be acknowledged. If not, it stands as long as its cause does.
  bool latched = false;
};
using Alarms = std::map<Alarm, StandingAlarm>;

/// A call on the hot folder that takes longer has hung.
inline constexpr Duration kLongestFolderCall{5000};

/// Since the station started.
struct Counters {
  static constexpr std::array kLatencyBounds = {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0};

  std::map<std::pair<Route, Reason>, std::int64_t> results;
  std::int64_t images = 0;
  /// Images that took no longer than each bound from arrival to the disk, and the seconds that all took.
  std::array<std::int64_t, kLatencyBounds.size()> within{};
  double seconds = 0;
};

/// Watches the line for trouble. Any thread may call it.
class Monitor {
 public:
  Monitor(const StationSettings& settings, Instant now);

  /// For an image that is not judged, because no product runs.
  void hear_from(const Arrival& arrival, Instant now);
  void see_image(const Arrival& arrival, const Setup& setup, const Evidence& evidence, Instant now);
  void see_result(const OpenPart& part, const Record& record);
  void see_latency(std::chrono::duration<double> latency);
  /// Since when a file has been ready in the hot folder with no room for it in the queue.
  void see_files_waiting(std::optional<Instant> since);
  /// When the hot folder last answered a call; unset once it is no longer watched.
  void see_folder_answer(std::optional<Instant> time);
  /// Raises what only the passing of time can. `oldest` is when the first image in the queue came.
  void tick(Instant now, Instant oldest, bool queue_full);
  /// Raises an alarm, or clears it if `message` is empty.
  void report(Alarm alarm, const std::string& message);
  /// For Incidents.
  void latch(Alarm alarm, const std::string& message);

  Alarms alarms() const;
  Counters counters() const;

 private:
  void set(Alarm alarm, const std::string& message);
  void watch_repeats(const std::string& camera, bool repeated);
  void watch_drift(const Model& model, const Evidence& evidence);
  std::string silence(Instant now) const;

  AlarmSettings limits_;
  mutable std::mutex mutex_;
  Alarms alarms_;
  Counters counters_;

  /// Unset while no camera is expected: there is none, nor a hot folder, and no image has come.
  std::optional<Instant> last_image_;
  std::map<std::string, Instant> named_cameras_;
  bool trigger_unanswered_ = false;
  /// The length of each frozen camera's run.
  std::map<std::string, int> repeats_;
  int not_accepted_ = 0;
  std::optional<Instant> files_waiting_;
  std::optional<Instant> folder_answered_;

  std::string model_;
  Drift drift_;
  std::int64_t frames_watched_ = 0;
};

}  // namespace kilnsight::station
