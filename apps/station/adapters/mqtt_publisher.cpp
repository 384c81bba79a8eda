#include "station/adapters/mqtt_publisher.hpp"

#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "station/journal/history.hpp"
#include "station/journal/retention.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

constexpr Duration kBrokerWait{10};
constexpr Duration kReconnectWait{500};
constexpr Duration kConnectTimeout{10'000};
constexpr Duration kSaveInterval{1000};
constexpr Duration kFarewellWait{2000};
constexpr Duration kRefusalWait{1000};
constexpr int kUnconfirmedResults = 20;
/// Takes the place of kPublishedKey while no broker is set, since retention cannot wait for one that may never return.
constexpr std::string_view kSuspendedKey = "published before suspension";

}  // namespace

void suspend_publishing(Service& service) {
  const auto published = service.journal().read([](Database& db) { return recall(db, kPublishedKey); });
  if (!published) return;
  service.incidents().report(
      Alarm::broker, fmt::format("mqtt.host is no longer set. Results after id {} are sent once it is.", *published));
  service.journal().write([&](Database& db) {
    remember(db, kSuspendedKey, *published);
    forget(db, kPublishedKey);
  });
}

MqttPublisher::MqttPublisher(Service& service, MqttSettings settings)
    : service_(service),
      settings_(std::move(settings)),
      prefix_(fmt::format("{}/{}/", settings_.topic, service.settings().name)) {
  service.journal().write([&](Database& db) {
    // A station that is given its first broker starts from now, not from its first day.
    const std::string start = recall(db, kSuspendedKey).value_or(std::to_string(last_result(db)));
    if (!recall(db, kPublishedKey)) remember(db, kPublishedKey, start);
    forget(db, kSuspendedKey);
    confirmed_ = saved_ = std::stoll(recall(db, kPublishedKey).value());
  });
  service.incidents().acknowledge(Alarm::broker);
  service.monitor().report(Alarm::broker, "Results wait for the first connection to the MQTT broker.");
  std::packaged_task<void(std::stop_token)> task([this](const std::stop_token& stop) { run(stop); });
  finished_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

MqttPublisher::~MqttPublisher() {
  thread_.request_stop();
  // libmosquitto's connect() blocks for minutes if the broker's host does not answer. A signal cuts it short.
  struct sigaction interrupt {};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGURG, &interrupt, nullptr);
  while (finished_.wait_for(kReconnectWait) != std::future_status::ready) {
    ::pthread_kill(thread_.native_handle(), SIGURG);
  }
}

void MqttPublisher::run(const std::stop_token& stop) {
  const std::string will = json_text({{"station", service_.settings().name}, {"state", "offline"}});
  while (!stop.stop_requested()) {
    try {
      MqttConnection broker(settings_, prefix_ + "status", will);
      for (const Instant end = Clock::now() + kConnectTimeout; !broker.connected(); broker.work(kBrokerWait)) {
        if (stop.stop_requested()) return;
        if (Clock::now() > end) throw std::runtime_error("It does not answer.");
      }
      log_info(fmt::format("publishing to {}:{} under {}", settings_.host, settings_.port, prefix_));
      publish_until_stopped(broker, stop);
    } catch (const std::exception& error) {
      service_.monitor().report(Alarm::broker, fmt::format("Results wait for the MQTT broker: {}", error.what()));
      if (!stop.stop_requested()) std::this_thread::sleep_for(kReconnectWait);
    }
    save_progress();
  }
}

void MqttPublisher::publish_until_stopped(MqttConnection& broker, const std::stop_token& stop) {
  sent_.clear();
  told_.clear();
  Instant next_save = Clock::now();
  for (Instant give_up = Instant::max(); Clock::now() < give_up; broker.work(kBrokerWait)) {
    const bool stopping = stop.stop_requested();
    take_replies(broker);
    report_refusals();
    const Status status = service_.status();
    send_status(broker, status);
    send_results(broker, status.last_result);
    if (Clock::now() >= next_save) {
      save_progress();
      next_save = Clock::now() + kSaveInterval;
    }
    if (stopping && sent_.empty()) return;
    if (stopping) give_up = std::min(give_up, Clock::now() + kFarewellWait);
  }
}

bool MqttPublisher::must_wait(const std::string& topic) const {
  const auto refused = refusals_.find(topic);
  return refused != refusals_.end() &&
         (Clock::now() < refused->second.retry_at || std::ranges::count(sent_, topic, &Sent::topic) > 0);
}

void MqttPublisher::send_status(MqttConnection& broker, const Status& status) {
  const std::string topic = prefix_ + "status";
  std::string text = json_text(status_json(service_.settings().name, status));
  if ((text == told_ && !refusals_.contains(topic)) || must_wait(topic)) return;
  sent_.push_back({broker.publish(topic, text, true), topic});
  told_ = std::move(text);
}

void MqttPublisher::send_results(MqttConnection& broker, RowId last_result) {
  RowId last_sent = confirmed_;
  for (const Sent& sent : sent_) last_sent = std::max(last_sent, sent.is_void ? 0 : sent.result);
  if (last_sent >= last_result || sent_.size() > kUnconfirmedResults / 2) return;
  if (must_wait(prefix_ + "results") || must_wait(prefix_ + "shadow")) return;
  const HistoryQuery next{.oldest_first = true, .cursor = last_sent, .limit = kUnconfirmedResults / 2};
  for (const StoredResult& result : service_.journal().read([&](Database& db) { return find_results(db, next); })) {
    // What drives a line from `results` never hears a shadow verdict.
    const bool shadow = nlohmann::ordered_json::parse(result.json).at("shadow");
    const std::string topic = prefix_ + (shadow ? "shadow" : "results");
    sent_.push_back({broker.publish(topic, result.json, false), topic, result.id});
    if (refusals_.contains(topic)) return;
  }
}

void MqttPublisher::take_replies(MqttConnection& broker) {
  for (; !sent_.empty(); sent_.pop_front()) {
    const Sent& oldest = sent_.front();
    const std::optional<std::string> refusal = broker.take_reply(oldest.message);
    if (!refusal) return;
    if (oldest.is_void) continue;
    if (refusal->empty()) {
      refusals_.erase(oldest.topic);
      confirmed_ = std::max(confirmed_, oldest.result);
      continue;
    }
    refusals_[oldest.topic] = {*refusal, Clock::now() + kRefusalWait};
    if (oldest.result == 0) continue;
    for (Sent& sent : sent_) sent.is_void = sent.result != 0;
  }
}

void MqttPublisher::report_refusals() {
  std::string message;
  for (const auto& [topic, refused] : refusals_) {
    message +=
        fmt::format("{}The MQTT broker refuses {}: {}.", message.empty() ? "" : " ", in_quotes(topic), refused.reason);
  }
  service_.monitor().report(Alarm::broker, message);
}

void MqttPublisher::save_progress() {
  if (confirmed_ == saved_) return;
  try {
    service_.journal().write([&](Database& db) { remember(db, kPublishedKey, std::to_string(confirmed_)); });
    saved_ = confirmed_;
  } catch (const Refusal&) {
    // At worst these results are sent again after a restart, under the same ids.
  }
}

}  // namespace kilnsight::station
