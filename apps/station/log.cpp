#include "station/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.hpp"

namespace kilnsight::station {
namespace {

spdlog::logger& station_log() {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    auto made = std::make_shared<spdlog::logger>("station", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%Y-%m-%d %T.%e %l: %v");
    return made;
  }();
  return *logger;
}

}  // namespace

void log_info(std::string_view message) { station_log().log(spdlog::level::info, printable(message)); }

void log_warning(std::string_view message) { station_log().log(spdlog::level::warn, printable(message)); }

}  // namespace kilnsight::station
