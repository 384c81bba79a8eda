#include "station/service/recent_frames.hpp"

#include <algorithm>
#include <numeric>

#include "io/images/image_file.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kMostFrames = 24;
constexpr std::size_t kMostFrameBytes = 256 * kMebibyte;
constexpr Duration kPartStaysShown{3000};

std::size_t add_bytes(std::size_t sum, const RecentFrame& frame) {
  return sum + frame.arrival->bytes.size() + frame.arrival->pixels.total() * frame.arrival->pixels.elemSize();
}

}  // namespace

cv::Mat RecentFrame::decode(const CaptureOptions& capture) const {
  return arrival->pixels.empty() ? decode_frames(arrival->bytes, capture).at(page) : to_frame(arrival->pixels, capture);
}

void RecentFrames::see_image(const Arrival& arrival, const Evidence& evidence) {
  RecentFrame frame{std::make_shared<const Arrival>(arrival), evidence.file, evidence.page, evidence.size};
  const std::scoped_lock lock(mutex_);
  frame.number = ++count_;
  latest_[""] = frame;
  if (arrival.source == kCameraSource) latest_[arrival.camera] = frame;
  frames_.push_back(std::move(frame));
  while (frames_.size() > 1 &&
         (frames_.size() > kMostFrames ||
          std::accumulate(frames_.begin(), frames_.end(), std::size_t{0}, add_bytes) > kMostFrameBytes))
    frames_.pop_front();
}

void RecentFrames::see_result(const Record& record, RowId result) {
  const std::scoped_lock lock(mutex_);
  RecentFrame* chosen = nullptr;
  const auto has_strongest = [&](const RecentFrame* frame) {
    return frame != nullptr && !record.regions.empty() && frame->file == record.regions.front().file;
  };
  for (RecentFrame& frame : frames_) {
    if (frame.result != 0 || frame.arrival->part != record.part) continue;
    frame.result = -result;
    if (has_strongest(&frame) || !has_strongest(chosen)) chosen = &frame;
  }
  if (chosen) chosen->result = result;
}

void RecentFrames::see_idle_frame(const std::string& camera, const cv::Mat& pixels, Instant now) {
  const auto idle =
      std::make_shared<const Arrival>(Arrival{.pixels = pixels, .camera = camera, .noticed = kBeforeStart});
  const std::scoped_lock lock(mutex_);
  ++count_;
  for (const std::string& name : {std::string(), camera}) {
    RecentFrame& shown = latest_[name];
    if (!shown.arrival || shown.arrival->noticed < now - kPartStaysShown) shown = {.arrival = idle, .number = count_};
  }
}

std::optional<RecentFrame> RecentFrames::of_result(RowId result) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(frames_, result, &RecentFrame::result);
  return found == frames_.end() || result <= 0 ? std::nullopt : std::optional(*found);
}

std::optional<RecentFrame> RecentFrames::latest(const std::string& camera) const {
  const std::scoped_lock lock(mutex_);
  const auto found = latest_.find(camera);
  return found == latest_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kilnsight::station
