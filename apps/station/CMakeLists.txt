find_package(SQLite3 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(modbus REQUIRED IMPORTED_TARGET libmodbus)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
# Debian's CMake package for CivetWeb also wants its stand-alone server installed.
find_library(KILNSIGHT_CIVETWEB civetweb REQUIRED)

kilnsight_library(station)
target_link_libraries(kilnsight_station
  PUBLIC kilnsight::pipeline
  PRIVATE SQLite::SQLite3 ${KILNSIGHT_CIVETWEB} PkgConfig::modbus PkgConfig::mosquitto spdlog::spdlog fmt::fmt
    PkgConfig::systemd PkgConfig::xxhash)

file(GLOB page_files CONFIGURE_DEPENDS web/*)
kilnsight_embed(kilnsight_station NAMESPACE kilnsight::station::web HEADER web_files.hpp FILES ${page_files})

install(FILES kilnsight.service DESTINATION lib/systemd/system COMPONENT program)
