#include "adapters/mqtt_publisher.hpp"

#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "journal/history.hpp"
#include "journal/retention.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "log.hpp"
#include "refusal.hpp"

namespace kilnsight::station {
namespace {

constexpr Duration kBrokerWait{10};
constexpr Duration kReconnectWait{500};
constexpr Duration kConnectTimeout{10'000};
constexpr Duration kSaveInterval{1000};
constexpr Duration kFarewellWait{2000};
constexpr int kUnconfirmedResults = 20;

}  // namespace

MqttPublisher::MqttPublisher(Service& service, MqttSettings settings)
    : service_(service),
      settings_(std::move(settings)),
      prefix_(fmt::format("{}/{}/", settings_.topic, service.settings().name)) {
  service.journal().write([&](Database& db) {
    // A station that is given a broker starts from now, not from its first day.
    if (!recall(db, kPublishedKey)) remember(db, kPublishedKey, std::to_string(last_result(db)));
    confirmed_ = saved_ = std::stoll(recall(db, kPublishedKey).value());
  });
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
      service_.monitor().report(Alarm::broker, "");
      publish_until_stopped(broker, stop);
    } catch (const std::exception& error) {
      service_.monitor().report(Alarm::broker, fmt::format("Results wait for the MQTT broker: {}", error.what()));
      if (!stop.stop_requested()) std::this_thread::sleep_for(kReconnectWait);
    }
    save_progress();
  }
}

void MqttPublisher::publish_until_stopped(MqttConnection& broker, const std::stop_token& stop) {
  std::deque<Sent> sent;
  std::string told;
  Instant next_save = Clock::now();
  for (Instant give_up = Instant::max(); Clock::now() < give_up; broker.work(kBrokerWait)) {
    const bool stopping = stop.stop_requested();
    const Status status = service_.status();
    if (std::string text = json_text(status_json(service_.settings().name, status)); text != told) {
      broker.publish(prefix_ + "status", text, true);
      told = std::move(text);
    }
    for (; !sent.empty() && broker.is_confirmed(sent.front().message); sent.pop_front()) {
      confirmed_ = sent.front().result;
    }
    send_results(broker, sent, status.last_result);
    if (Clock::now() >= next_save) {
      save_progress();
      next_save = Clock::now() + kSaveInterval;
    }
    if (stopping && sent.empty()) return;
    if (stopping) give_up = std::min(give_up, Clock::now() + kFarewellWait);
  }
}

void MqttPublisher::send_results(MqttConnection& broker, std::deque<Sent>& sent, RowId last_result) {
  const RowId last_sent = sent.empty() ? confirmed_ : sent.back().result;
  if (last_sent >= last_result || sent.size() > kUnconfirmedResults / 2) return;
  const HistoryQuery next{.oldest_first = true, .cursor = last_sent, .limit = kUnconfirmedResults / 2};
  for (const StoredResult& result : service_.journal().read([&](Database& db) { return find_results(db, next); })) {
    // What drives a line from `results` never hears a shadow verdict.
    const bool shadow = nlohmann::ordered_json::parse(result.json).at("shadow");
    sent.push_back({broker.publish(prefix_ + (shadow ? "shadow" : "results"), result.json, false), result.id});
  }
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
