#include "station/service/incidents.hpp"

#include "station/log.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kLongestMessage = 500;
constexpr std::string_view kMoreInLog = "The log names more.";

std::string incident_key(Alarm alarm) { return "alarm " + name_of(alarm); }

}  // namespace

Incidents::Incidents(Journal& journal, Monitor& monitor) : journal_(journal), monitor_(monitor) {
  journal.read([&](Database& db) {
    for (std::size_t index = 0; index < names_of(Alarm{}).size(); ++index) {
      const auto alarm = static_cast<Alarm>(index);
      if (const auto message = recall(db, incident_key(alarm))) monitor.latch(alarm, messages_[alarm] = *message);
    }
  });
}

void Incidents::report(Alarm alarm, const std::string& sentence) {
  const std::scoped_lock lock(mutex_);
  std::string& message = messages_[alarm];
  const bool is_full = message.size() > kLongestMessage;
  if (is_full) log_warning(sentence);
  if (message.ends_with(kMoreInLog)) return;
  message.append(message.empty() ? "" : " ").append(is_full ? kMoreInLog : sentence);
  try {
    journal_.write([&](Database& db) { remember(db, incident_key(alarm), message); });
  } catch (const Refusal& failure) {
    log_warning(failure.what());  // The alarm stands all the same, until the station stops.
  }
  monitor_.latch(alarm, message);
}

void Incidents::acknowledge(std::optional<Alarm> alarm) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(messages_, [&](const auto& incident) {
    if (alarm && incident.first != *alarm) return false;
    journal_.write([&](Database& db) { forget(db, incident_key(incident.first)); });
    monitor_.report(incident.first, "");
    return true;
  });
}

}  // namespace kilnsight::station
