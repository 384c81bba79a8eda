#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "station/part.hpp"

namespace kilnsight::station {

/// An image as it came. It is decoded only if someone looks at it.
struct RecentFrame {
  std::shared_ptr<const Arrival> arrival;
  /// What its regions have as their `file` and `page`.
  std::string file;
  int page = 0;
  cv::Size size;
  /// Rises with each frame.
  std::int64_t number = 0;
  /// Zero until its part is decided, and negative if another view stands for that result.
  RowId result = 0;

  /// Throws InputError.
  cv::Mat decode(const CaptureOptions& capture) const;
};

/// The last few images, in memory alone, for the live view and for setting up a camera. Any thread may call it.
class RecentFrames {
 public:
  void see_image(const Arrival& arrival, const Evidence& evidence);
  /// Gives the result the view that has its strongest region, or else the last.
  void see_result(const Record& record, RowId result);
  /// A free-running camera's frame that is not inspected. It gives way to a part's for a moment.
  void see_idle_frame(const std::string& camera, const cv::Mat& pixels, Instant now);

  std::optional<RecentFrame> of_result(RowId result) const;
  /// Of one of the station's own cameras or, with no name, from anywhere.
  std::optional<RecentFrame> latest(const std::string& camera) const;

 private:
  mutable std::mutex mutex_;
  std::deque<RecentFrame> frames_;
  std::map<std::string, RecentFrame> latest_;
  std::int64_t count_ = 0;
};

}  // namespace kilnsight::station
