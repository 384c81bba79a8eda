#pragma once

#include <atomic>
#include <optional>

#include "station/cameras/aravis.hpp"
#include "station/cameras/camera_frame.hpp"
#include "station/cameras/simulated_belt.hpp"

namespace kilnsight::station {

/// A GenICam camera that is set up and streaming.
class Camera {
 public:
  /// Throws, saying what could not be opened or set.
  explicit Camera(const CameraSettings& settings);
  Camera(const Camera&) = delete;
  Camera& operator=(const Camera&) = delete;
  ~Camera();

  /// Unset if none comes in time. Throws once the camera has gone.
  std::optional<CameraFrame> next_frame(Duration patience);
  /// The software trigger. Another thread may call it.
  void fire();

 private:
  void configure(const CameraSettings& settings);
  CameraFrame read(ArvBuffer* buffer);

  // Aravis's threads use these two until the camera and its stream have gone.
  std::atomic<bool> lost_ = false;
  std::optional<SimulatedBelt> belt_;
  Owned<ArvCamera> camera_;
  Owned<ArvStream> stream_;
  std::optional<PixelFormat> format_;
  std::optional<std::uint64_t> last_id_;
};

}  // namespace kilnsight::station
