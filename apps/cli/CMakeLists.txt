find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT KILNSIGHT_STATION)
  list(FILTER sources EXCLUDE REGEX "/serve\\.cpp$")
endif()
add_executable(kilnsight ${sources})
set_target_properties(kilnsight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(kilnsight PRIVATE KILNSIGHT_VERSION="${PROJECT_VERSION}")
# What `init` writes.
target_link_libraries(kilnsight PRIVATE kilnsight::generator)
kilnsight_embed(kilnsight NAMESPACE kilnsight::configs HEADER default_recipe.hpp
  FILES ${PROJECT_SOURCE_DIR}/configs/default.yaml)
target_link_libraries(kilnsight PRIVATE kilnsight::pipeline CLI11::CLI11 TBB::tbb fmt::fmt)
kilnsight_warnings(kilnsight)
if(KILNSIGHT_STATION)
  target_compile_definitions(kilnsight PRIVATE KILNSIGHT_STATION)
  target_link_libraries(kilnsight PRIVATE kilnsight::station)
endif()
