#include "station/cameras/camera_settings.hpp"

#include "base/text.hpp"
#include "station/network.hpp"

namespace kilnsight::station {
namespace {

std::string trigger_source(const std::string& text) {
  const std::string lower = lower_case(text);
  if (lower == "none" || lower == "off") return "";
  return lower == "software" ? std::string(kSoftwareTrigger) : text;
}

void read_camera_field(const YamlValue& field, const std::filesystem::path& base, CameraSettings& camera) {
  if (field.name == "address") {
    camera.address = field.as_text();
    if (!parse_address(camera.address)) field.refuse(in_quotes(camera.address) + " is not an IPv4 address");
  } else if (field.name == "serial") {
    camera.serial = field.as_text();
  } else if (field.name == "simulated") {
    camera.simulated = base / field.as_text();
  } else if (field.name == "trigger") {
    camera.trigger = trigger_source(field.as_text());
  } else if (field.name == "exposure_us") {
    camera.exposure_us = field.as_number({1, 1e8});
  } else if (field.name == "gain") {
    camera.gain = field.as_number({-100, 10'000});
  } else if (field.name == "frame_rate") {
    camera.frame_rate = field.as_number({0.1, 10'000});
  } else if (field.name == "features") {
    for (const YamlValue& feature : field.as_map()) camera.features.emplace_back(feature.name, feature.as_text());
  } else {
    field.refuse("a camera has only address, serial, simulated, trigger, exposure_us, gain, frame_rate and features");
  }
}

}  // namespace

CameraSettings read_camera_settings(const YamlValue& entry, const std::filesystem::path& base) {
#ifndef KILNSIGHT_CAMERAS
  entry.refuse("this program was built without cameras; build it with -DKILNSIGHT_CAMERAS=ON");
#endif
  CameraSettings camera{.name = entry.name};
  for (const YamlValue& field : entry.as_map()) read_camera_field(field, base, camera);
  if (std::ranges::count(std::array{camera.address.empty(), camera.serial.empty(), camera.simulated.empty()}, false) !=
      1)
    entry.refuse("a camera needs one of address, serial and simulated");
  if (camera.frame_rate && !camera.runs_free()) entry.refuse("a camera with a trigger has no frame_rate");
  return camera;
}

}  // namespace kilnsight::station
