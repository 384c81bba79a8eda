#include "station/cameras/camera_feed.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/wording.hpp"

namespace kilnsight::station {
namespace {

/// Long enough for a person to see the alarm.
constexpr Duration kLossRemembered{30'000};

}  // namespace

void CameraFeed::take(const CameraFrame& frame, Instant now) {
  if (!camera_.runs_free()) {
    if (frame.skipped > 0) report_lost(wording::counted(frame.skipped, "frame") + " never came");
    return submit(frame, now);
  }
  if (frame.skipped > 0 || frame.pixels.empty()) last_loss_ = now;
  if (frame.pixels.empty()) return;
  service_.recent_frames().see_idle_frame(camera_.name, frame.pixels, now);
  const cv::Rect whole({}, frame.pixels.size());
  const cv::Rect region = service_.watched_region().value_or(whole);
  if (const auto chosen = gate_.see(frame.pixels, (region & whole) == region ? region : whole)) submit({*chosen}, now);
}

void CameraFeed::submit(const CameraFrame& frame, Instant now) try {
  receipts_.push_back(service_.submit({.source = kCameraSource,
                                       .pixels = frame.pixels,
                                       .failure = frame.failure,
                                       .failure_reason = Reason::damaged_frame,
                                       .camera = camera_.name,
                                       .part = names_.name_frame(camera_.name, now, frame.skipped > 0),
                                       .view = camera_.name,
                                       .noticed = now}));
} catch (const Refusal& refusal) {
  report_lost(fmt::format("a part was not inspected ({})", refusal.what()));
}

void CameraFeed::report_lost(const std::string& what) {
  service_.incidents().report(Alarm::lost_image, fmt::format("Camera {}: {}.", in_quotes(camera_.name), what));
}

std::string CameraFeed::trouble(Instant now) {
  for (; !receipts_.empty() && receipts_.front().wait_for(Duration(0)) == std::future_status::ready;
       receipts_.pop_front()) {
    try {
      receipts_.front().get();
    } catch (const std::exception& error) {
      report_lost(fmt::format("a part's result was not recorded ({})", error.what()));
    }
  }
  return last_loss_ && now - *last_loss_ < kLossRemembered ? "it loses frames, so a part may pass unseen" : "";
}

}  // namespace kilnsight::station
