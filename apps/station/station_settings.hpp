#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/yaml.hpp"
#include "station/cameras/camera_settings.hpp"
#include "station/clock.hpp"
#include "station/serve.hpp"

// docs/station.md says what each setting does.
namespace kilnsight::station {

inline constexpr std::int64_t kMegabyte = 1'000'000;
inline constexpr std::int64_t kGigabyte = 1'000 * kMegabyte;

struct ProductSettings {
  std::string name;
  /// What a PLC calls it.
  int number = 1;
  std::filesystem::path model;
  std::optional<std::filesystem::path> recipe;
};

struct QueueSettings {
  int limit = 32;
  int workers = 2;
  std::int64_t max_image_bytes = 100 * kMegabyte;
  /// How long a part waits for its other views, and for its next attempt.
  Duration view_timeout{10'000};
  Duration retake_timeout{60'000};
  /// How far apart the views of a part may come if every part has the same id.
  Duration together{500};
  /// For each view. A camera's driver cycles through up to about as many buffers.
  int recent_frames = 32;
};

struct StorageSettings {
  /// The share of accepted parts whose images are kept.
  double audit_share = 0.02;
  int record_days = 730;
  int image_days = 30;
  std::int64_t image_bytes = 20 * kGigabyte;
  /// Free space under which the disk alarm comes, and under which no part is taken.
  std::int64_t warn_free_bytes = 5 * kGigabyte;
  std::int64_t stop_free_bytes = 250 * kMegabyte;
};

struct HttpSettings {
  std::string address = "127.0.0.1";
  int port = 8080;
  std::string token;
  /// If set, only this one may teach, and change models and thresholds.
  std::string engineer_token;
  /// For a client to send its request, or to take a response.
  Duration deadline{60'000};
};

struct WatchSettings {
  std::filesystem::path folder;
  /// How long a file must stay unchanged before it is read, and before a broken one is given up on.
  Duration settle{200};
  Duration patience{10'000};
  Duration poll{500};
  bool remove = false;
  std::string view_pattern;
};

struct ModbusSettings {
  std::string address = "127.0.0.1";
  int port = 5020;
  std::vector<std::string> clients;
  /// The longest time between a trigger and its images, whichever comes first.
  Duration timeout{5'000};
  int in_flight = 32;
};

struct MqttSettings {
  std::string host;
  int port = 1883;
  std::string topic = "kilnsight";
  std::string version = "5";
  std::string username;
  std::string password;
  bool tls = false;
  std::filesystem::path ca_file;
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
};

struct AlarmSettings {
  Duration silence{300'000};
  /// Cameras that must each be heard from.
  std::vector<std::string> cameras;
  int repeated_frames = 2;
  int not_accepted = 10;
  Duration backlog{5'000};
  int drift_window = 30;
};

struct StationSettings {
  std::string name = "station";
  std::filesystem::path data;
  /// The first is the model on the command line, if there is one.
  std::vector<ProductSettings> products;
  /// Changes to every product's recipe, in the order given.
  std::vector<YamlValue> recipe_values;
  bool shadow = false;
  /// When each begins, such as "06:00", in the time of the browser that shows a report.
  std::vector<std::string> shifts = {"06:00", "14:00", "22:00"};
  std::vector<CameraSettings> cameras;
  QueueSettings queue;
  StorageSettings storage;
  HttpSettings http;
  std::optional<WatchSettings> watch;
  std::optional<ModbusSettings> modbus;
  std::optional<MqttSettings> mqtt;
  AlarmSettings alarms;
};

/// Throws InputError, also for settings that would open the station to a network unguarded.
StationSettings load_station_settings(const ServeOptions& options);

}  // namespace kilnsight::station
