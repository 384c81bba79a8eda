#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/yaml.hpp"

// docs/connecting.md says what each setting does.
namespace kilnsight::station {

/// As GenICam spells it.
inline constexpr std::string_view kSoftwareTrigger = "Software";

struct CameraSettings {
  std::string name;
  /// Exactly one of these three.
  std::string address;
  std::string serial;
  std::filesystem::path simulated;
  /// A GenICam trigger source; empty if the camera runs free.
  std::string trigger;
  std::optional<double> exposure_us;
  std::optional<double> gain;
  std::optional<double> frame_rate;
  /// Names and values, in the order in which they are set.
  std::vector<std::pair<std::string, std::string>> features;

  bool runs_free() const { return trigger.empty(); }
};

/// One entry of `cameras`. A path is relative to `base`. Throws InputError.
CameraSettings read_camera_settings(const YamlValue& entry, const std::filesystem::path& base);

}  // namespace kilnsight::station
