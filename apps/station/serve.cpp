#include "station/serve.hpp"

#include <systemd/sd-daemon.h>

#include <csignal>
#include <cstdlib>

#include "station/adapters/hot_folder.hpp"
#include "station/adapters/modbus_server.hpp"
#include "station/adapters/mqtt_publisher.hpp"
#include "station/cameras/cameras.hpp"
#include "station/http/http_server.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// The watchdog is fed only while results are being handled, so systemd starts a station again that has hung.
void feed_watchdog_until(const sigset_t& stop_signals, const Service& service) {
  constexpr timespec kInterval{.tv_nsec = 250'000'000};
  for (Instant fed; ::sigtimedwait(&stop_signals, nullptr, &kInterval) < 0;) {
    const Instant tick = service.status().last_tick;
    if (std::exchange(fed, tick) != tick) ::sd_notify(0, "WATCHDOG=1");
  }
}

}  // namespace

void serve(const ServeOptions& options) {
  // Threads inherit this mask, so the signals come only to sigtimedwait.
  sigset_t stop_signals;
  ::sigemptyset(&stop_signals);
  ::sigaddset(&stop_signals, SIGTERM);
  ::sigaddset(&stop_signals, SIGINT);
  ::pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A lost client, or a limit on the size of files, is an error to report and not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  Service service(load_station_settings(options));
  const StationSettings& settings = service.settings();
  // The publisher comes first, so that it has its place in the journal before there can be a new result.
  std::optional<MqttPublisher> mqtt;
  std::optional<ModbusServer> modbus;
  std::optional<HotFolder> hot_folder;
  if (settings.mqtt) {
    mqtt.emplace(service, *settings.mqtt);
  } else {
    suspend_publishing(service);
  }
  if (settings.modbus) modbus.emplace(service, *settings.modbus);
  if (settings.watch) hot_folder.emplace(service, *settings.watch);
#ifdef KILNSIGHT_CAMERAS
  std::optional<Cameras> cameras(service);
#endif
  std::optional<HttpServer> http(service);

  ::sd_notify(0, "READY=1");
  feed_watchdog_until(stop_signals, service);
  ::sd_notify(0, "STOPPING=1");
  log_info("stopping: finishing the images in the queue");
  service.teacher().cancel_training();
#ifdef KILNSIGHT_CAMERAS
  cameras.reset();
#endif
  const bool folder_hangs = hot_folder && !hot_folder->stop();
  service.drain();
  modbus.reset();
  mqtt.reset();
  http.reset();
  // Only the end of the process ends a call on a share that hangs. All results are on disk.
  if (folder_hangs) std::_Exit(EXIT_SUCCESS);
}

}  // namespace kilnsight::station
