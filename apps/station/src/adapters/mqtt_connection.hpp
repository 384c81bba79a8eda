#pragma once

#include <memory>
#include <set>
#include <string>

#include "station_settings.hpp"

struct mosquitto;

namespace kilnsight::station {

/// One connection to the broker, for one thread. Every failure throws std::runtime_error, and ends its use.
class MqttConnection {
 public:
  /// Starts to connect. The broker retains `will` under `will_topic` if the connection breaks.
  MqttConnection(const MqttSettings& settings, const std::string& will_topic, const std::string& will);
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;
  ~MqttConnection();

  /// Sends and receives, waiting at most `longest` for something to do.
  void work(Duration longest);
  bool connected() const { return connack_ == 0; }

  /// Publishes at QoS 1, and gives the message's id.
  int publish(const std::string& topic, const std::string& payload, bool retain);
  bool is_confirmed(int message) const { return !unconfirmed_.contains(message); }

 private:
  void check(int code) const;

  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  /// The broker's reply to the request to connect; negative until it comes.
  int connack_ = -1;
  std::set<int> unconfirmed_;
};

}  // namespace kilnsight::station
