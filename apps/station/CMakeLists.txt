find_package(SQLite3 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(modbus REQUIRED IMPORTED_TARGET libmodbus)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
# Debian's CMake package for CivetWeb also wants its stand-alone server installed.
find_library(KILNSIGHT_CIVETWEB civetweb REQUIRED)

kilnsight_folder(
  SOURCES clock.cpp log.cpp serve.cpp station_settings.cpp adapters/file_facts.cpp
    adapters/folder_events.cpp adapters/folder_scan.cpp adapters/handshake.cpp adapters/hot_folder.cpp
    adapters/known_files.cpp adapters/modbus_request.cpp adapters/modbus_server.cpp adapters/mqtt_connection.cpp
    adapters/mqtt_publisher.cpp adapters/pending_files.cpp http/arguments.cpp http/connections.cpp http/exchange.cpp
    http/guard.cpp http/http_server.cpp http/inspection_endpoints.cpp http/metrics.cpp http/review_endpoints.cpp
    http/router.cpp http/status_endpoints.cpp journal/database.cpp journal/export.cpp journal/history.cpp
    journal/id_mark.cpp journal/intake.cpp journal/journal.cpp journal/open_parts.cpp journal/results.cpp
    journal/retention.cpp journal/reviews.cpp journal/tallies.cpp service/analysis.cpp service/attempts.cpp
    service/changeover.cpp service/clock_watch.cpp service/drift.cpp service/fixed_ids.cpp service/housekeeper.cpp
    service/incidents.cpp service/line.cpp service/monitor.cpp service/service.cpp service/status.cpp
    service/trigger_book.cpp
  USES kilnsight::pipeline kilnsight_config kilnsight_model
  LINKS kilnsight_io kilnsight_report SQLite::SQLite3 ${KILNSIGHT_CIVETWEB} PkgConfig::modbus PkgConfig::mosquitto
    spdlog::spdlog PkgConfig::re2 PkgConfig::systemd PkgConfig::xxhash)

file(GLOB page_files CONFIGURE_DEPENDS web/*)
kilnsight_embed(kilnsight_station NAMESPACE kilnsight::station::web HEADER web_files.hpp FILES ${page_files})

install(FILES kilnsight.service DESTINATION lib/systemd/system COMPONENT program)
