#include "adapters/mqtt_connection.hpp"

#include <mosquitto.h>

#include <stdexcept>

namespace kilnsight::station {
namespace {

constexpr int kAtLeastOnce = 1;
constexpr int kKeepAliveSeconds = 10;

const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

mosquitto* new_mqtt_client(void* owner) {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  // With an id of the library's making, two stations never push each other off the broker.
  mosquitto* client = mosquitto_new(nullptr, true, owner);
  if (!client) throw std::bad_alloc();
  return client;
}

}  // namespace

MqttConnection::MqttConnection(const MqttSettings& settings, const std::string& will_topic, const std::string& will)
    : client_(new_mqtt_client(this), mosquitto_destroy) {
  mosquitto* client = client_.get();
  mosquitto_connect_callback_set(
      client, [](mosquitto*, void* self, int code) { static_cast<MqttConnection*>(self)->connack_ = code; });
  mosquitto_publish_callback_set(client, [](mosquitto*, void* self, int message) {
    static_cast<MqttConnection*>(self)->unconfirmed_.erase(message);
  });
  check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
  check(mosquitto_will_set(client, will_topic.c_str(), static_cast<int>(will.size()), will.data(), kAtLeastOnce, true));
  check(mosquitto_username_pw_set(client, text_or_null(settings.username), text_or_null(settings.password)));
  if (settings.tls) {
    check(mosquitto_tls_set(
        client, text_or_null(settings.ca_file.native()), settings.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
        text_or_null(settings.certificate_file.native()), text_or_null(settings.key_file.native()), nullptr));
  }
  check(mosquitto_connect(client, settings.host.c_str(), settings.port, kKeepAliveSeconds));
}

// Without a DISCONNECT, the broker publishes the will: a station that stops is offline like one that fails.
MqttConnection::~MqttConnection() = default;

void MqttConnection::work(Duration longest) {
  check(mosquitto_loop(client_.get(), static_cast<int>(longest.count()), 1));
}

int MqttConnection::publish(const std::string& topic, const std::string& payload, bool retain) {
  int message = 0;
  check(mosquitto_publish(client_.get(), &message, topic.c_str(), static_cast<int>(payload.size()), payload.data(),
                          kAtLeastOnce, retain));
  unconfirmed_.insert(message);
  return message;
}

void MqttConnection::check(int code) const {
  if (connack_ > 0) throw std::runtime_error(mosquitto_connack_string(connack_));
  if (code != MOSQ_ERR_SUCCESS) throw std::runtime_error(mosquitto_strerror(code));
}

}  // namespace kilnsight::station
