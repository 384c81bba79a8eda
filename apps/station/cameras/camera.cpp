#include "station/cameras/camera.hpp"

#include <fmt/format.h>
#include <cstring>

#include "base/file_descriptor.hpp"
#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "station/network.hpp"

namespace kilnsight::station {
namespace {

constexpr int kBuffers = 8;
constexpr int kControlPort = 3956;

/// That of the interface through which `remote` is reached. Connecting a datagram socket sends nothing.
in_addr local_address_towards(in_addr remote) {
  const FileDescriptor probe(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(kControlPort), .sin_addr = remote};
  socklen_t size = sizeof(address);
  auto* const plain = reinterpret_cast<sockaddr*>(&address);
  if (::connect(probe.get(), plain, size) != 0 || ::getsockname(probe.get(), plain, &size) != 0)
    throw std::runtime_error(std::string("its address cannot be reached: ") + std::strerror(errno));
  return address.sin_addr;
}

// Aravis's own opening by address falls back to a broadcast.
ArvDevice* open_by_address(const std::string& text) {
  const auto wrapped = [](in_addr address) {
    return Owned<GInetAddress>(
        g_inet_address_new_from_bytes(reinterpret_cast<guint8*>(&address), G_SOCKET_FAMILY_IPV4));
  };
  const in_addr remote = parse_address(text).value();
  return checked("it does not answer", arv_gv_device_new, wrapped(local_address_towards(remote)).get(),
                 wrapped(remote).get());
}

ArvDevice* open_by_serial(const std::string& serial) {
  arv_update_device_list();
  for (unsigned index = 0; index < arv_get_n_devices(); ++index) {
    if (g_strcmp0(arv_get_device_serial_nbr(index), serial.c_str()) == 0)
      return checked("it cannot be opened", arv_open_device, arv_get_device_id(index));
  }
  throw std::runtime_error("no camera has the serial number " + in_quotes(serial));
}

ArvDevice* open_device(const CameraSettings& settings) {
  // Aravis keeps one list of devices, and one parser of their descriptions, for the whole program.
  static std::mutex opening;
  const std::scoped_lock lock(opening);
  if (!settings.address.empty()) return open_by_address(settings.address);
  if (!settings.serial.empty()) return open_by_serial(settings.serial);
  return checked("the simulation", arv_fake_device_new, "simulated");
}

void set_feature(ArvDevice* device, const std::string& name, const std::string& value) {
  ArvGcNode* node = arv_device_get_feature(device, name.c_str());
  if (!ARV_IS_GC_FEATURE_NODE(node)) throw std::runtime_error("it has no feature " + in_quotes(name));
  if (ARV_IS_GC_COMMAND(node)) return checked(name, arv_device_execute_command, device, name.c_str());
  if (ARV_IS_GC_ENUMERATION(node)) {
    guint count = 0;
    const std::unique_ptr<const char*, decltype(&g_free)> names(
        checked(name, arv_gc_enumeration_dup_available_string_values, ARV_GC_ENUMERATION(node), &count), g_free);
    if (const std::span choices(names.get(), count); std::ranges::find(choices, value) == choices.end())
      throw std::runtime_error(
          fmt::format("its {} cannot be {}, only {}", name, in_quotes(value), fmt::join(choices, ", ")));
  }
  checked(name, arv_gc_feature_node_set_value_from_string, ARV_GC_FEATURE_NODE(node), value.c_str());
}

void note_loss(ArvDevice* /*device*/, std::atomic<bool>* lost) { *lost = true; }

}  // namespace

Camera::Camera(const CameraSettings& settings) {
  const Owned<ArvDevice> device(open_device(settings));
  if (!device) throw std::runtime_error("it cannot be opened");
  if (ARV_IS_FAKE_DEVICE(device.get()))
    belt_.emplace(arv_fake_device_get_fake_camera(ARV_FAKE_DEVICE(device.get())), settings);
  // With root's rights Aravis would listen on a packet socket, which it opens too late for a prompt first frame.
  if (ARV_IS_GV_DEVICE(device.get()))
    arv_gv_device_set_stream_options(ARV_GV_DEVICE(device.get()), ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
  g_signal_connect(device.get(), "control-lost", G_CALLBACK(note_loss), &lost_);
  camera_.reset(checked("it cannot be opened", arv_camera_new_with_device, device.get()));
  configure(settings);

  const guint payload = checked("the frame's size", arv_camera_get_payload, camera_.get());
  stream_.reset(checked("its stream", arv_camera_create_stream, camera_.get(), nullptr, nullptr));
  if (!stream_) throw std::runtime_error("it gives no stream; another program may be using it");
  checked("starting", arv_camera_start_acquisition, camera_.get());
  for (int buffer = 0; buffer < kBuffers; ++buffer)
    arv_stream_push_buffer(stream_.get(), arv_buffer_new_allocate(payload));
}

void Camera::configure(const CameraSettings& settings) {
  ArvCamera* camera = camera_.get();
  checked("the acquisition mode", arv_camera_set_acquisition_mode, camera, ARV_ACQUISITION_MODE_CONTINUOUS);
  if (settings.runs_free()) {
    checked("trigger", arv_camera_clear_triggers, camera);
    if (settings.frame_rate) checked("frame_rate", arv_camera_set_frame_rate, camera, *settings.frame_rate);
  } else {
    checked("trigger", arv_camera_set_trigger, camera, settings.trigger.c_str());
  }
  if (settings.exposure_us) checked("exposure_us", arv_camera_set_exposure_time, camera, *settings.exposure_us);
  if (settings.gain) checked("gain", arv_camera_set_gain, camera, *settings.gain);
  for (const auto& [name, value] : settings.features) set_feature(arv_camera_get_device(camera), name, value);
  const char* format = checked("the pixel format", arv_camera_get_pixel_format_as_string, camera);
  format_.emplace(format ? format : "");
}

Camera::~Camera() {
  if (belt_) belt_->stop();
  if (!lost_) arv_camera_stop_acquisition(camera_.get(), nullptr);
}

std::optional<CameraFrame> Camera::next_frame(Duration patience) {
  if (lost_) throw std::runtime_error("it has stopped answering");
  ArvBuffer* buffer = arv_stream_timeout_pop_buffer(stream_.get(), std::chrono::microseconds(patience).count());
  if (!buffer) return std::nullopt;
  CameraFrame frame = read(buffer);
  arv_stream_push_buffer(stream_.get(), buffer);
  return frame;
}

CameraFrame Camera::read(ArvBuffer* buffer) {
  const std::uint64_t id = arv_buffer_get_frame_id(buffer);
  CameraFrame frame{.skipped = last_id_ ? frames_between(*last_id_, id) : 0};
  last_id_ = id;
  try {
    if (arv_buffer_get_status(buffer) != ARV_BUFFER_STATUS_SUCCESS)
      throw InputError("some of the camera's frame never came");
    std::size_t size = 0;
    const auto* bytes = static_cast<const std::uint8_t*>(arv_buffer_get_image_data(buffer, &size));
    // A simulated scene has no way to say how much it wrote.
    if (belt_) size = belt_->payload();
    int padding = 0;
    arv_buffer_get_image_padding(buffer, &padding, nullptr);
    frame.pixels = format_.value().read(
        {bytes, size}, {arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer)}, padding);
  } catch (const std::exception& error) {
    frame.failure = error.what();
  }
  return frame;
}

void Camera::fire() { checked("the software trigger", arv_camera_software_trigger, camera_.get()); }

}  // namespace kilnsight::station
