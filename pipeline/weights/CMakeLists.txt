kilnsight_folder(
  SOURCES hub.cpp weights.cpp
  LINKS kilnsight_backbone kilnsight_base PkgConfig::crypto PkgConfig::re2)

if(KILNSIGHT_BACKBONE)
  # Only its header: the library is loaded when there is something to download.
  pkg_check_modules(curl REQUIRED libcurl)
  target_sources(kilnsight_weights PRIVATE download.cpp)
  target_include_directories(kilnsight_weights SYSTEM PRIVATE ${curl_INCLUDE_DIRS})
  target_compile_definitions(kilnsight_weights PRIVATE KILNSIGHT_BACKBONE)
endif()
