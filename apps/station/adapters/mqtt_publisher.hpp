#pragma once

#include "station/adapters/mqtt_connection.hpp"
#include "station/service/service.hpp"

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
    std::string topic;
    /// 0 for the status.
    RowId result = 0;
    /// Whether an earlier result was refused, so that this one must be sent again after it.
    bool is_void = false;
  };

  struct Refused {
    std::string reason;
    Instant retry_at;
  };

  void run(const std::stop_token& stop);
  void publish_until_stopped(MqttConnection& broker, const std::stop_token& stop);
  /// A topic that was refused is tried one message at a time, with a pause between.
  bool must_wait(const std::string& topic) const;
  void send_status(MqttConnection& broker, const Status& status);
  void send_results(MqttConnection& broker, RowId last_result);
  void take_replies(MqttConnection& broker);
  void report_refusals();
  void save_progress();

  Service& service_;
  MqttSettings settings_;
  /// What every topic starts with.
  std::string prefix_;
  RowId confirmed_ = 0;
  RowId saved_ = 0;
  /// What waits for the broker's reply, oldest first, and the status that it has been sent.
  std::deque<Sent> sent_;
  std::string told_;
  /// The topics on which the broker refused the last message.
  std::map<std::string, Refused> refusals_;
  std::future<void> finished_;
  std::jthread thread_;
};

/// For a start without a broker, where there was one: keeps the publisher's place for its return, and says so.
void suspend_publishing(Service& service);

}  // namespace kilnsight::station
