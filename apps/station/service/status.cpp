#include "station/service/status.hpp"

#include <nlohmann/json.hpp>

namespace kilnsight::station {

nlohmann::ordered_json status_json(const std::string& station, const Status& status) {
  auto alarms = nlohmann::ordered_json::array();
  for (const auto& [alarm, standing] : status.alarms) {
    alarms.push_back({{"name", name_of(alarm)}, {"message", standing.message}, {"latched", standing.latched}});
  }
  const char* running = status.fault.empty() ? "online" : "fault";
  return {{"station", station},
          {"state", status.online ? running : "stopping"},
          {"product", status.setup.product_name()},
          {"model", status.setup.product ? status.setup.product->inspector.model().id() : ""},
          {"lot", status.setup.lot},
          {"shadow", status.setup.shadow},
          {"alarms", alarms}};
}

}  // namespace kilnsight::station
