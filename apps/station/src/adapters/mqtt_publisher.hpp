#pragma once

#include "adapters/mqtt_connection.hpp"
#include "service/service.hpp"

namespace kilnsight::station {

/// Publishes results and status. The journal is its outbox: it sends, in order, whatever comes after the last result
/// that the broker confirmed, so nothing is lost while the broker is away or the station is down.
class MqttPublisher {
 public:
  MqttPublisher(Service& service, MqttSettings settings);
  /// Gives the broker a moment to take the last results.
  ~MqttPublisher();

 private:
  struct Sent {
    int message = 0;
    RowId result = 0;
  };

  void run(const std::stop_token& stop);
  void publish_until_stopped(MqttConnection& broker, const std::stop_token& stop);
  void send_results(MqttConnection& broker, std::deque<Sent>& sent, RowId last_result);
  void save_progress();

  Service& service_;
  MqttSettings settings_;
  /// What every topic starts with.
  std::string prefix_;
  RowId confirmed_ = 0;
  RowId saved_ = 0;
  std::future<void> finished_;
  std::jthread thread_;
};

}  // namespace kilnsight::station
