#include "station/cameras/simulated_belt.hpp"

#include <opencv2/imgproc.hpp>
#include <thread>

#include "io/images/image_file.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// A part takes twice this many frames to cross.
constexpr int kFramesToMiddle = 4;
constexpr Duration kTriggerPoll{2};
/// In grey levels.
constexpr double kSensorNoise = 0.7;

}  // namespace

SimulatedBelt::SimulatedBelt(ArvFakeCamera* camera, const CameraSettings& settings)
    : camera_(camera), settings_(settings) {
  if (std::error_code missing; !std::filesystem::is_directory(settings.simulated, missing))
    throw std::runtime_error("there is no folder " + settings.simulated.string());
  const auto fill = [](ArvBuffer* buffer, void* belt, guint32 exposure_us, guint32 /*gain*/, ArvPixelFormat format) {
    static_cast<SimulatedBelt*>(belt)->fill(buffer, exposure_us, format);
  };
  arv_fake_camera_set_fill_pattern(camera, fill, this);
}

bool SimulatedBelt::load_next_part() {
  std::set<std::filesystem::path> waiting;
  std::error_code missing;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(settings_.simulated, missing)) {
    if (!passed_.contains(file) && has_image_extension(file.native())) waiting.insert(file);
  }
  if (waiting.empty()) return false;
  // The PLC fires at the part that is there now. Any before it have gone by.
  while (settings_.trigger == kSoftwareTrigger && waiting.size() > 1) passed_.insert(waiting.extract(waiting.begin()));
  try {
    const cv::Mat frame = read_frames(*passed_.insert(*waiting.begin()).first, {}).front();
    frame.convertTo(part_, CV_8U, frame.depth() == CV_8U ? 1 : 1.0 / 257);
    if (part_.channels() == 1) cv::cvtColor(part_, part_, cv::COLOR_GRAY2BGR);
    belt_ = cv::mean(part_.row(0));
    return true;
  } catch (const std::exception& error) {
    log_warning(error.what());
    return false;
  }
}

double SimulatedBelt::advance() {
  if (settings_.runs_free()) {
    if (frames_left_ == 0 && load_next_part()) frames_left_ = 2 * kFramesToMiddle;
    frames_left_ = std::max(0, frames_left_ - 1);
    return 1 - static_cast<double>(frames_left_) / kFramesToMiddle;
  }
  // Aravis's simulation gives frames at a steady rate whatever its trigger, so the wait is here. A new image stands for
  // a hardware trigger.
  const bool by_software = settings_.trigger == kSoftwareTrigger;
  while (!stopped_ &&
         !(by_software ? arv_fake_camera_check_and_acknowledge_software_trigger(camera_) != 0 : load_next_part()))
    std::this_thread::sleep_for(kTriggerPoll);
  return by_software && !load_next_part() ? 1 : 0;
}

void SimulatedBelt::fill(ArvBuffer* buffer, guint32 exposure_us, ArvPixelFormat format) {
  const double shift = advance();
  const cv::Size size(arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer));
  cv::Mat scene(size, CV_8UC3, belt_);
  const cv::Point corner((size.width - part_.cols) / 2 + cvRound(shift * (size.width + part_.cols) / 2),
                         (size.height - part_.rows) / 2);
  const cv::Rect shown = cv::Rect(corner, part_.size()) & cv::Rect({}, size);
  if (!shown.empty()) part_(shown - corner).copyTo(scene(shown));

  // Any other format gets its grey in the top bits of each sample, so a Bayer mosaic shows no colour.
  const bool colour = format == ARV_PIXEL_FORMAT_RGB_8_PACKED;
  cv::cvtColor(scene, scene, colour ? cv::COLOR_BGR2RGB : cv::COLOR_BGR2GRAY);
  const bool wide = !colour && ARV_PIXEL_FORMAT_BIT_PER_PIXEL(format) == 16;
  cv::Mat light(size, CV_32FC(scene.channels()));
  noise_.fill(light, cv::RNG::NORMAL, 0, kSensorNoise);
  cv::addWeighted(scene, exposure_us / ARV_FAKE_CAMERA_EXPOSURE_TIME_US_DEFAULT, light, 1, 0, light, CV_32F);
  light.convertTo(scene, wide ? CV_16U : CV_8U, wide ? 257 : 1);
  const void* bytes = arv_buffer_get_data(buffer, nullptr);
  std::memcpy(const_cast<void*>(bytes), scene.data, std::min(payload(), scene.total() * scene.elemSize()));
}

}  // namespace kilnsight::station
