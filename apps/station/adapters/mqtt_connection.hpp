#pragma once

#include <map>
#include <memory>
#include <string>

#include "station/station_settings.hpp"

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
  /// Unset until the broker has replied. Then, once: why it refused the message, or "" if it took it.
  std::optional<std::string> take_reply(int message);

 private:
  void listen_to_library();
  void check(int code) const;

  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  bool is_version_5_;
  /// The broker's reply to the request to connect; negative until it comes.
  int connack_ = -1;
  /// The reason code of each reply to a message.
  std::map<int, int> replies_;
  /// What the library has logged as errors, and why the broker hung up. Its return codes name no cause.
  std::string causes_;
};

}  // namespace kilnsight::station
