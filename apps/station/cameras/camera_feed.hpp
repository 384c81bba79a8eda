#pragma once

#include "station/cameras/camera_frame.hpp"
#include "station/cameras/part_gate.hpp"
#include "station/cameras/part_names.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {

/// Turns one camera's frames into arrivals, and what it loses into alarms. For one thread.
class CameraFeed {
 public:
  CameraFeed(Service& service, const CameraSettings& camera, PartNames& names)
      : service_(service), camera_(camera), names_(names) {}

  void take(const CameraFrame& frame, Instant now);
  /// Reports the images that could not be recorded, and says what is wrong with the frames of late; empty if nothing.
  std::string trouble(Instant now);

 private:
  void submit(const CameraFrame& frame, Instant now);
  void report_lost(const std::string& what);

  Service& service_;
  const CameraSettings& camera_;
  PartNames& names_;
  PartGate gate_;
  std::deque<std::future<Receipt>> receipts_;
  std::optional<Instant> last_loss_;
};

}  // namespace kilnsight::station
