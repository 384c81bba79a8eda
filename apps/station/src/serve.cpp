#include "kilnsight/station/serve.hpp"

#include <csignal>

#include "adapters/hot_folder.hpp"
#include "adapters/modbus_server.hpp"
#include "adapters/mqtt_publisher.hpp"
#include "http/http_server.hpp"
#include "log.hpp"

namespace kilnsight::station {

void serve(const ServeOptions& options) {
  // Threads inherit this mask, so the signals come only to sigwait.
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
  if (settings.mqtt) mqtt.emplace(service, *settings.mqtt);
  if (settings.modbus) modbus.emplace(service, *settings.modbus);
  if (settings.watch) hot_folder.emplace(service, *settings.watch);
  const HttpServer http(service);

  int signal = 0;
  ::sigwait(&stop_signals, &signal);
  log_info("stopping: finishing the images in the queue");
  hot_folder.reset();
  service.drain();
  modbus.reset();
  mqtt.reset();
}

}  // namespace kilnsight::station
