#include "station/service/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/model_data.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

std::string camera_words(const std::string& camera) {
  return camera.empty() ? "the camera" : "camera " + in_quotes(camera);
}

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

Monitor::Monitor(const StationSettings& settings, Instant now)
    : limits_(settings.alarms), drift_({}, limits_.drift_window) {
  if (settings.watch || !settings.cameras.empty()) last_image_ = now;
  for (const std::string& camera : limits_.cameras) named_cameras_[camera] = now;
}

void Monitor::hear_from(const Arrival& arrival, Instant now) {
  const std::scoped_lock lock(mutex_);
  last_image_ = now;
  trigger_unanswered_ = false;
  if (named_cameras_.contains(arrival.camera)) named_cameras_[arrival.camera] = now;
}

void Monitor::see_image(const Arrival& arrival, const Setup& setup, const Evidence& evidence, Instant now) {
  hear_from(arrival, now);
  const std::scoped_lock lock(mutex_);
  watch_repeats(arrival.camera, evidence.fault == Reason::repeated_frame);
  watch_drift(setup.product->inspector.model(), evidence);
}

void Monitor::watch_repeats(const std::string& camera, bool repeated) {
  if (repeated) {
    ++repeats_[camera];
  } else {
    repeats_.erase(camera);
  }
  const auto frozen = std::ranges::find_if(repeats_, [&](auto& run) { return run.second >= limits_.repeated_frames; });
  set(Alarm::repeated_frames,
      frozen == repeats_.end() ? "" : fmt::format("The same frame keeps coming from {}.", camera_words(frozen->first)));
}

void Monitor::watch_drift(const Model& model, const Evidence& evidence) {
  if (std::exchange(model_, model.id()) != model.id()) drift_ = {model.content().checks.baseline, limits_.drift_window};
  drift_.add(evidence);
  const std::vector<Change> changes = drift_.changes();
  const auto raise = [&](Alarm alarm, bool of_capture, const char* advice) {
    std::string words;
    for (const Change& change : changes) {
      if (change.of_capture == of_capture) words += (words.empty() ? "" : "; ") + change.words;
    }
    // The sizes move with each frame, and would fill the log.
    if (!words.empty() && alarms_.contains(alarm) && frames_watched_ % limits_.drift_window != 0) return;
    set(alarm, words.empty() ? "" : fmt::format("Since training, {}. {}", words, advice));
  };
  ++frames_watched_;
  raise(Alarm::exposure_drift, true, "Check the lamps and the lens.");
  raise(Alarm::texture_drift, false, "Check the product and glaze.");
}

void Monitor::see_result(const OpenPart& part, const Record& record) {
  const std::scoped_lock lock(mutex_);
  ++counters_.results[{record.route, record.reason}];
  if (part.abandoned) return;  // Its attempt has been counted, and says nothing of the line as it is now.
  if (part.source == "modbus") trigger_unanswered_ = true;
  not_accepted_ = record.route == Route::accept ? 0 : not_accepted_ + 1;
  set(Alarm::not_accepted, not_accepted_ < limits_.not_accepted
                               ? ""
                               : fmt::format("None of the last {} results was an accept.", limits_.not_accepted));
}

void Monitor::see_latency(std::chrono::duration<double> latency) {
  const std::scoped_lock lock(mutex_);
  ++counters_.images;
  counters_.seconds += latency.count();
  for (std::size_t bucket = 0; bucket < counters_.within.size(); ++bucket) {
    if (latency.count() <= Counters::kLatencyBounds[bucket]) ++counters_.within[bucket];
  }
}

void Monitor::see_files_waiting(std::optional<Instant> since) {
  const std::scoped_lock lock(mutex_);
  files_waiting_ = since;
}

void Monitor::see_folder_answer(std::optional<Instant> time) {
  const std::scoped_lock lock(mutex_);
  folder_answered_ = time;
}

std::string Monitor::silence(Instant now) const {
  const auto silent = [&](const std::string& camera) {
    return fmt::format("No image has come from {} for {:g} s.", camera_words(camera), in_seconds(limits_.silence));
  };
  if (trigger_unanswered_) return "No image came for the last trigger.";
  for (const auto& [camera, heard] : named_cameras_) {
    if (now - heard > limits_.silence) return silent(camera);
  }
  return last_image_ && now - *last_image_ > limits_.silence ? silent("") : "";
}

void Monitor::tick(Instant now, Instant oldest, bool queue_full) {
  const std::scoped_lock lock(mutex_);
  set(Alarm::silent_camera, silence(now));
  const bool behind = queue_full || now - std::min(oldest, files_waiting_.value_or(now)) > limits_.backlog;
  set(Alarm::backlog, behind ? "Images come faster than they can be inspected." : "");
  if (now - folder_answered_.value_or(now) > kLongestFolderCall) {
    set(Alarm::hot_folder, "The hot folder does not answer. Check its share and the network.");
  }
}

void Monitor::report(Alarm alarm, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  set(alarm, message);
}

void Monitor::latch(Alarm alarm, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  set(alarm, message);
  alarms_[alarm].latched = true;
}

void Monitor::set(Alarm alarm, const std::string& message) {
  const std::string& name = name_of(alarm);
  if (message.empty()) {
    if (alarms_.erase(alarm) > 0) log_info(fmt::format("alarm {} has cleared", name));
  } else if (std::exchange(alarms_[alarm].message, message) != message) {
    log_warning(fmt::format("alarm {}: {}", name, message));
  }
}

Alarms Monitor::alarms() const {
  const std::scoped_lock lock(mutex_);
  return alarms_;
}

Counters Monitor::counters() const {
  const std::scoped_lock lock(mutex_);
  return counters_;
}

}  // namespace kilnsight::station
