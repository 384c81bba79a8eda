find_package(CLI11 REQUIRED)

add_executable(kilnsight
  calibrate.cpp check.cpp console.cpp evaluate.cpp explain.cpp features.cpp init.cpp inspect.cpp main.cpp options.cpp
  table.cpp train.cpp)
target_link_libraries(kilnsight PRIVATE kilnsight::pipeline kilnsight_calibrate kilnsight_config kilnsight_diagnostics
  kilnsight_generator kilnsight_io kilnsight_report kilnsight_table CLI11::CLI11)
set_target_properties(kilnsight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(kilnsight PRIVATE KILNSIGHT_VERSION="${PROJECT_VERSION}")
kilnsight_warnings(kilnsight)
# What `init` writes.
kilnsight_embed(kilnsight NAMESPACE kilnsight::configs HEADER default_recipe.hpp
  FILES ${PROJECT_SOURCE_DIR}/configs/default.yaml ${PROJECT_SOURCE_DIR}/configs/sorting.yaml)

include(${PROJECT_SOURCE_DIR}/cmake/static-opencv.cmake)

if(KILNSIGHT_STATION)
  target_sources(kilnsight PRIVATE serve.cpp)
  target_compile_definitions(kilnsight PRIVATE KILNSIGHT_STATION)
  target_link_libraries(kilnsight PRIVATE kilnsight_station)
endif()
