#include "station/adapters/mqtt_connection.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>

#include <stdexcept>

#include "station/journal/intake.hpp"

namespace kilnsight::station {
namespace {

constexpr int kAtLeastOnce = 1;
constexpr int kKeepAliveSeconds = 10;

const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

/// The same at every connection, so that the broker ends an old session, and sends its will, before a new one begins.
/// Every broker takes 23 letters and digits.
std::string client_id(const std::string& will_topic) {
  return fmt::format("kilnsight{:014x}", static_cast<std::uint64_t>(fingerprint(will_topic)) >> 8);
}

mosquitto* new_mqtt_client(const std::string& id, void* owner) {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  mosquitto* client = mosquitto_new(id.c_str(), true, owner);
  if (!client) throw std::bad_alloc();
  return client;
}

MqttConnection& owner_of(void* self) { return *static_cast<MqttConnection*>(self); }

}  // namespace

MqttConnection::MqttConnection(const MqttSettings& settings, const std::string& will_topic, const std::string& will)
    : client_(new_mqtt_client(client_id(will_topic), this), mosquitto_destroy), is_version_5_(settings.version == "5") {
  mosquitto* client = client_.get();
  listen_to_library();
  check(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, is_version_5_ ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311));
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

void MqttConnection::listen_to_library() {
  mosquitto* client = client_.get();
  mosquitto_connect_callback_set(client, [](mosquitto*, void* self, int code) { owner_of(self).connack_ = code; });
  mosquitto_publish_v5_callback_set(client, [](mosquitto*, void* self, int message, int code,
                                               const mosquitto_property*) { owner_of(self).replies_[message] = code; });
  mosquitto_disconnect_callback_set(client, [](mosquitto*, void* self, int code) {
    if (code >= MQTT_RC_UNSPECIFIED) owner_of(self).causes_ += fmt::format(" {}.", mosquitto_reason_string(code));
  });
  mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
    if (level == MOSQ_LOG_ERR) owner_of(self).causes_ += fmt::format(" {}", text);
  });
}

void MqttConnection::work(Duration longest) {
  check(mosquitto_loop(client_.get(), static_cast<int>(longest.count()), 1));
}

int MqttConnection::publish(const std::string& topic, const std::string& payload, bool retain) {
  int message = 0;
  check(mosquitto_publish(client_.get(), &message, topic.c_str(), static_cast<int>(payload.size()), payload.data(),
                          kAtLeastOnce, retain));
  return message;
}

std::optional<std::string> MqttConnection::take_reply(int message) {
  const auto reply = replies_.extract(message);
  if (!reply) return std::nullopt;
  return reply.mapped() < MQTT_RC_UNSPECIFIED ? "" : mosquitto_reason_string(reply.mapped());
}

void MqttConnection::check(int code) const {
  if (connack_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION) {
    throw std::runtime_error("It does not speak MQTT 5; set mqtt.version to 3.1.1.");
  }
  if (connack_ > 0) {
    throw std::runtime_error(is_version_5_ ? mosquitto_reason_string(connack_) : mosquitto_connack_string(connack_));
  }
  if (code != MOSQ_ERR_SUCCESS) throw std::runtime_error(mosquitto_strerror(code) + causes_);
}

}  // namespace kilnsight::station
