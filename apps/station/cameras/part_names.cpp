#include "station/cameras/part_names.hpp"

#include <utility>

namespace kilnsight::station {

PartNames::PartNames(const StationSettings& settings)
    : timeout_(settings.modbus.value_or(ModbusSettings()).timeout), together_(settings.queue.together) {
  for (const CameraSettings& camera : settings.cameras) triggers_[camera.name] = {};
}

void PartNames::trigger(PartNumber number, Instant now) {
  const std::scoped_lock lock(mutex_);
  for (auto& [camera, since] : triggers_) {
    since.count = now - since.time > timeout_ ? 1 : since.count + 1;
    since.number = number;
    since.time = now;
  }
}

std::string PartNames::name_frame(const std::string& camera, Instant now, bool after_lost_frame) {
  const std::scoped_lock lock(mutex_);
  const Triggers since = std::exchange(triggers_.at(camera), {});
  const bool may_be_late = since.unmatched_frame && since.time - *since.unmatched_frame < now - since.time;
  if (since.count == 1 && now - since.time <= timeout_ && !may_be_late && !after_lost_frame)
    return std::to_string(since.number);
  triggers_[camera].unmatched_frame = now;
  return name_by_time(camera, now);
}

// Such as "2025-03-01T06:30:00.250Z". With its several runs of digits, it answers no trigger.
std::string PartNames::name_by_time(const std::string& camera, Instant now) {
  if (named_ == 0 || seen_by_.contains(camera) || now - named_at_ > together_) {
    named_ = std::max(timestamp_now(), named_ + 1);
    named_at_ = now;
    seen_by_.clear();
  }
  seen_by_.insert(camera);
  return iso_time(named_);
}

}  // namespace kilnsight::station
