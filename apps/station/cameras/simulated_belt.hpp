#pragma once

#include <atomic>
#include <opencv2/core.hpp>
#include <set>

#include "station/cameras/aravis.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// What Aravis's own simulated camera sees: each image that comes into a folder passes once, as a part on a belt. A
/// free-running camera sees it slide through the frame, and a triggered one sees it in the middle.
class SimulatedBelt {
 public:
  /// It must outlive the camera's stream.
  SimulatedBelt(ArvFakeCamera* camera, const CameraSettings& settings);

  /// The bytes in a frame.
  std::size_t payload() const { return arv_fake_camera_get_payload(camera_); }
  /// Ends any wait for a trigger, so that the stream can stop.
  void stop() { stopped_ = true; }

 private:
  void fill(ArvBuffer* buffer, guint32 exposure_us, ArvPixelFormat format);
  /// Says whether there was an image that has not passed yet.
  bool load_next_part();
  /// How far the part is from the middle, in widths of the frame.
  double advance();

  ArvFakeCamera* camera_;
  const CameraSettings& settings_;
  std::atomic<bool> stopped_ = false;
  std::set<std::filesystem::path> passed_;
  cv::Mat part_;
  cv::Scalar belt_ = cv::Scalar::all(24);
  int frames_left_ = 0;
  cv::RNG noise_;
};

}  // namespace kilnsight::station
