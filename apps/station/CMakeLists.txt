find_package(SQLite3 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(modbus REQUIRED IMPORTED_TARGET libmodbus)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
# Debian's CMake package for CivetWeb also wants its stand-alone server installed.
find_library(KILNSIGHT_CIVETWEB civetweb REQUIRED)

kilnsight_folder(
  SOURCES clock.cpp log.cpp serve.cpp station_settings.cpp adapters/file_facts.cpp adapters/folder_events.cpp
    adapters/folder_scan.cpp adapters/handshake.cpp adapters/hot_folder.cpp adapters/known_files.cpp
    adapters/modbus_request.cpp adapters/modbus_server.cpp adapters/mqtt_connection.cpp adapters/mqtt_publisher.cpp
    adapters/pending_files.cpp cameras/camera_feed.cpp cameras/camera_frame.cpp cameras/camera_settings.cpp
    cameras/part_gate.cpp cameras/part_names.cpp http/arguments.cpp http/connections.cpp http/exchange.cpp
    http/guard.cpp http/http_server.cpp http/inspection_endpoints.cpp http/metrics.cpp http/report_endpoints.cpp
    http/review_endpoints.cpp http/router.cpp http/status_endpoints.cpp http/teach_endpoints.cpp
    http/version_endpoints.cpp journal/catalogue.cpp journal/database.cpp journal/export.cpp journal/history.cpp
    journal/id_mark.cpp journal/intake.cpp journal/journal.cpp journal/open_parts.cpp journal/production.cpp
    journal/results.cpp journal/retention.cpp journal/reviews.cpp journal/tallies.cpp service/analysis.cpp
    service/attempts.cpp service/changeover.cpp service/clock_watch.cpp service/drift.cpp service/fixed_ids.cpp
    service/housekeeper.cpp service/incidents.cpp service/line.cpp service/monitor.cpp service/recent_frames.cpp
    service/service.cpp service/status.cpp service/trigger_book.cpp teach/comparison.cpp teach/idle_time.cpp
    teach/teacher.cpp teach/training_images.cpp
  USES kilnsight::pipeline kilnsight_config kilnsight_model kilnsight_report
  LINKS kilnsight_diagnostics kilnsight_io kilnsight_train OpenCV::imgproc SQLite::SQLite3 ${KILNSIGHT_CIVETWEB}
    PkgConfig::modbus PkgConfig::mosquitto spdlog::spdlog PkgConfig::re2 PkgConfig::systemd PkgConfig::xxhash)

if(KILNSIGHT_CAMERAS)
  pkg_check_modules(aravis REQUIRED IMPORTED_TARGET aravis-0.8>=0.8.26)
  target_sources(kilnsight_station PRIVATE cameras/camera.cpp cameras/cameras.cpp cameras/simulated_belt.cpp)
  target_link_libraries(kilnsight_station PRIVATE PkgConfig::aravis)
  target_compile_definitions(kilnsight_station PRIVATE KILNSIGHT_CAMERAS)
endif()

file(GLOB page_files CONFIGURE_DEPENDS web/*)
kilnsight_embed(kilnsight_station NAMESPACE kilnsight::station::web HEADER web_files.hpp FILES ${page_files})

install(FILES kilnsight.service DESTINATION lib/systemd/system COMPONENT program)
