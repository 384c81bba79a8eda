#include "station/station_settings.hpp"

#include <fmt/core.h>

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "config/settings.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/parts.hpp"
#include "station/network.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

constexpr Bounds kPorts{0, 65535};
constexpr Bounds kCounts{1, 1'000'000};
constexpr std::size_t kShortestToken = 16;

Setting seconds_setting(std::string key, Duration& field) {
  return {std::move(key), [&field](const YamlValue& value) {
            field = Duration(std::llround(value.as_number({0.01, 1e7}) * 1000));
          }};
}

Setting size_setting(std::string key, std::int64_t& field, std::int64_t unit, Bounds bounds) {
  return {std::move(key),
          [=, &field](const YamlValue& value) { field = std::llround(value.as_number(bounds) * unit); }};
}

Setting path_setting(std::string key, fs::path& field, const fs::path& base) {
  // An empty path must not come to mean the settings' own folder.
  const auto read = [&field, base](const YamlValue& value) {
    field = value.as_text().empty() ? "" : base / value.text;
  };
  return {std::move(key), read, {}, true};
}

/// Keeps a recipe's key for the recipe's own reader, which needs the model.
Setting recipe_setting(const std::string& key, std::vector<YamlValue>& values) {
  return {key, [&values](const YamlValue& value) { values.push_back(value); }, {}, true};
}

ProductSettings read_product(const YamlValue& entry, const fs::path& base) {
  ProductSettings product{.name = entry.name, .number = 0};
  for (const YamlValue& field : entry.as_map()) {
    if (field.name == "model") {
      product.model = base / field.as_text();
    } else if (field.name == "number") {
      product.number = field.as_integer({1, 65535});
    } else if (field.name == "recipe") {
      product.recipe = base / field.as_text();
    } else {
      field.refuse("a product has only a model, a number and a recipe");
    }
  }
  if (product.model.empty() || product.number == 0) entry.refuse("a product needs a model and a number");
  return product;
}

Setting products_setting(std::vector<ProductSettings>& products, const fs::path& base) {
  return {"products", [&products, base](const YamlValue& value) {
            products.clear();
            for (const YamlValue& entry : value.as_map()) {
              ProductSettings product = read_product(entry, base);
              if (std::ranges::count(products, product.number, &ProductSettings::number) > 0) {
                entry.refuse("another product has this number");
              }
              products.push_back(std::move(product));
            }
          }};
}

Setting cameras_setting(std::vector<CameraSettings>& cameras, const fs::path& base) {
  return {"cameras", [&cameras, base](const YamlValue& value) {
            cameras.clear();
            for (const YamlValue& entry : value.as_map()) cameras.push_back(read_camera_settings(entry, base));
          }};
}

/// Puts the command line's model first. If no product has it, it is one, named after its file.
void put_model_first(std::vector<ProductSettings>& products, const fs::path& model) {
  const auto listed = std::ranges::find_if(products, [&](const ProductSettings& product) {
    std::error_code missing;
    return fs::equivalent(product.model, model, missing);
  });
  if (listed != products.end()) {
    std::rotate(products.begin(), listed, listed + 1);
    return;
  }
  ProductSettings first{.name = model.stem().string(), .model = model};
  if (std::ranges::count(products, first.name, &ProductSettings::name) > 0) {
    throw InputError(fmt::format("{}: the product {} has another model", model.string(), in_quotes(first.name)));
  }
  while (std::ranges::count(products, first.number, &ProductSettings::number) > 0) ++first.number;
  products.insert(products.begin(), std::move(first));
}

std::vector<Setting> station_table(StationSettings& station, const fs::path& base) {
  QueueSettings& queue = station.queue;
  StorageSettings& storage = station.storage;
  WatchSettings& watch = station.watch.emplace();
  ModbusSettings& modbus = station.modbus.emplace();
  MqttSettings& mqtt = station.mqtt.emplace();
  AlarmSettings& alarms = station.alarms;
  return {
      setting("name", station.name),
      setting("shadow", station.shadow),
      setting("shifts", station.shifts),
      products_setting(station.products, base),
      cameras_setting(station.cameras, base),
      setting("queue.limit", queue.limit, {1, 256}),
      setting("queue.workers", queue.workers, {1, 64}),
      size_setting("queue.max_image_mb", queue.max_image_bytes, kMegabyte, {0.001, 900}),
      seconds_setting("queue.view_seconds", queue.view_timeout),
      seconds_setting("queue.retake_seconds", queue.retake_timeout),
      seconds_setting("queue.together_seconds", queue.together),
      setting("queue.recent_frames", queue.recent_frames, {1, 1000}),
      setting("storage.audit_share", storage.audit_share, {0, 1}),
      setting("storage.record_days", storage.record_days, kCounts),
      setting("storage.image_days", storage.image_days, kCounts),
      size_setting("storage.image_gb", storage.image_bytes, kGigabyte, {0, 1e6}),
      size_setting("storage.warn_free_gb", storage.warn_free_bytes, kGigabyte, {0, 1e6}),
      size_setting("storage.stop_free_gb", storage.stop_free_bytes, kGigabyte, {0, 1e6}),
      setting("http.address", station.http.address),
      setting("http.port", station.http.port, kPorts),
      setting("http.token", station.http.token),
      setting("http.engineer_token", station.http.engineer_token),
      seconds_setting("http.request_seconds", station.http.deadline),
      path_setting("watch.folder", watch.folder, base),
      seconds_setting("watch.settle_seconds", watch.settle),
      seconds_setting("watch.patience_seconds", watch.patience),
      seconds_setting("watch.poll_seconds", watch.poll),
      setting("watch.remove", watch.remove),
      setting("watch.view_pattern", watch.view_pattern),
      setting("modbus.address", modbus.address),
      setting("modbus.port", modbus.port, kPorts),
      setting("modbus.clients", modbus.clients),
      seconds_setting("modbus.timeout_seconds", modbus.timeout),
      setting("modbus.in_flight", modbus.in_flight, {1, 1000}),
      setting("mqtt.host", mqtt.host),
      setting("mqtt.port", mqtt.port, {1, 65535}),
      setting("mqtt.topic", mqtt.topic),
      setting("mqtt.version", mqtt.version),
      setting("mqtt.username", mqtt.username),
      setting("mqtt.password", mqtt.password),
      setting("mqtt.tls", mqtt.tls),
      path_setting("mqtt.ca_file", mqtt.ca_file, base),
      path_setting("mqtt.certificate_file", mqtt.certificate_file, base),
      path_setting("mqtt.key_file", mqtt.key_file, base),
      seconds_setting("alarms.silent_seconds", alarms.silence),
      setting("alarms.cameras", alarms.cameras),
      setting("alarms.repeated_frames", alarms.repeated_frames, kCounts),
      setting("alarms.not_accepted", alarms.not_accepted, kCounts),
      seconds_setting("alarms.backlog_seconds", alarms.backlog),
      setting("alarms.drift_frames", alarms.drift_window, {3, 10'000}),
  };
}

/// Whether the key that turns a section on was given. Its other keys without it are a mistake.
bool section_is_on(const Settings& given, const std::string& section, const std::string& key) {
  if (given.given(key)) return true;
  for (const std::string& other : given.keys()) {
    if (other.starts_with(section + ".") && given.given(other)) given.refuse(other, "needs " + key);
  }
  return false;
}

void check_address(const Settings& given, const std::string& key, const std::string& address) {
  if (!parse_address(address)) given.refuse(key, in_quotes(address) + " is not an IPv4 address");
}

void check_http(const Settings& given, const HttpSettings& http) {
  check_address(given, "http.address", http.address);
  if (!is_loopback(http.address) && http.token.empty()) {
    given.refuse("http.address", "needs http.token, because other machines can reach this address");
  }
  for (const auto& [key, token] : {std::pair{"http.token", http.token}, {"http.engineer_token", http.engineer_token}}) {
    const bool is_plain = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
    if (!token.empty() && (token.size() < kShortestToken || !is_plain)) {
      given.refuse(key, fmt::format("needs {} or more ASCII characters, and no space", kShortestToken));
    }
  }
  if (!http.token.empty() && http.token == http.engineer_token)
    given.refuse("http.engineer_token", "must not be the same as http.token");
}

void check_shifts(const Settings& given, const Names& shifts) {
  if (shifts.empty()) given.refuse("shifts", "list when each shift begins, such as [06:00, 18:00]");
  for (const std::string& start : shifts) {
    if (!RE2::FullMatch(start, R"(([01]?\d|2[0-3]):[0-5]\d)"))
      given.refuse("shifts", in_quotes(start) + " is not a time such as 06:00");
  }
}

/// Each camera is a view, so that no part passes on the first camera's word alone.
void settle_cameras(const Settings& given, StationSettings& station) {
  const auto by_software = [](const CameraSettings& camera) { return camera.trigger == kSoftwareTrigger; };
  if (!station.modbus && std::ranges::any_of(station.cameras, by_software))
    given.refuse("cameras", "a software trigger comes from the PLC, so it needs modbus.port");
  if (station.cameras.size() < 2 || given.given("parts.views")) return;
  YamlValue views = YamlValue::number(static_cast<double>(station.cameras.size()));
  views.path = "parts.views";
  views.place = "cameras";
  station.recipe_values.push_back(std::move(views));
}

void check_modbus(const Settings& given, const ModbusSettings& modbus) {
  check_address(given, "modbus.address", modbus.address);
  for (const std::string& client : modbus.clients) check_address(given, "modbus.clients", client);
  if (!is_loopback(modbus.address) && modbus.clients.empty()) {
    given.refuse("modbus.address", "needs modbus.clients, because other machines can reach this address");
  }
}

void check_mqtt(const Settings& given, const std::string& name, MqttSettings& mqtt) {
  if (!given.given("name")) given.refuse("mqtt.host", "needs name, which tells this station from others on the broker");
  if (name.empty() || name.find_first_of("/+#") != std::string::npos) {
    given.refuse("name", "is part of a topic, so it cannot be empty or hold '/', '+' or '#'");
  }
  if (mqtt.topic.empty() || mqtt.topic.find_first_of("+#") != std::string::npos) {
    given.refuse("mqtt.topic", "cannot be empty or hold '+' or '#'");
  }
  if (mqtt.version != "5" && mqtt.version != "3.1.1") given.refuse("mqtt.version", "must be 5 or 3.1.1");
  if (!mqtt.password.empty() && mqtt.username.empty()) given.refuse("mqtt.password", "needs mqtt.username");
  for (const auto& [key, file] : {std::pair{"mqtt.ca_file", mqtt.ca_file},
                                  {"mqtt.certificate_file", mqtt.certificate_file},
                                  {"mqtt.key_file", mqtt.key_file}}) {
    if (file.empty()) continue;
    if (!mqtt.tls) given.refuse(key, "needs mqtt.tls: true");
    if (!fs::is_regular_file(file)) given.refuse(key, file.string() + " is not a file");
  }
  if (mqtt.certificate_file.empty() != mqtt.key_file.empty()) {
    given.refuse("mqtt.tls", "mqtt.certificate_file and mqtt.key_file go together");
  }
  if (mqtt.tls && !given.given("mqtt.port")) mqtt.port = 8883;
}

void check_watch(const Settings& given, const WatchSettings& watch) {
  if (watch.folder.empty()) given.refuse("watch.folder", "a folder is missing");
  try {
    part_id("image", {.pattern = watch.view_pattern});
  } catch (const InputError& error) {
    given.refuse("watch.view_pattern", error.what());
  }
}

}  // namespace

StationSettings load_station_settings(const ServeOptions& options) {
  StationSettings station{.data = options.data};
  std::vector<Setting> table = station_table(station, options.settings.value_or("").parent_path());
  for (const std::string& key : recipe_keys()) table.push_back(recipe_setting(key, station.recipe_values));
  Settings given(std::move(table));
  if (options.settings) given.read_file(*options.settings);
  for (const std::string& assignment : options.assignments) given.assign(assignment);

  station.http.port = options.port.value_or(station.http.port);
  if (options.watch) station.watch->folder = *options.watch;
  if (!options.watch && !section_is_on(given, "watch", "watch.folder")) station.watch.reset();
  if (!section_is_on(given, "modbus", "modbus.port")) station.modbus.reset();
  if (!section_is_on(given, "mqtt", "mqtt.host")) station.mqtt.reset();

  check_http(given, station.http);
  if (station.watch) check_watch(given, *station.watch);
  if (station.modbus) check_modbus(given, *station.modbus);
  if (station.mqtt) check_mqtt(given, station.name, *station.mqtt);
  check_shifts(given, station.shifts);
  settle_cameras(given, station);
  if (!options.model.empty()) put_model_first(station.products, options.model);
  return station;
}

}  // namespace kilnsight::station
