find_package(GTest REQUIRED)
add_custom_target(unit_tests)

# The program <module>_tests, from every .cpp file in the folder <module>.
function(kilnsight_tests module)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  add_executable(${module}_tests ${sources})
  target_include_directories(${module}_tests PRIVATE .)
  target_compile_definitions(${module}_tests PRIVATE KILNSIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${module}_tests PRIVATE -O0)
  target_link_libraries(${module}_tests PRIVATE kilnsight_generator GTest::gmock_main TBB::tbb fmt::fmt ${ARGN})
  kilnsight_warnings(${module}_tests)
  add_dependencies(unit_tests ${module}_tests)
  add_test(NAME ${module} COMMAND ${module}_tests)
  set_tests_properties(${module} PROPERTIES LABELS unit)
endfunction()

kilnsight_tests(fuzzy kilnsight::fuzzy kilnsight_numeric PkgConfig::hwy)
kilnsight_tests(features kilnsight::features kilnsight_descriptors OpenCV::imgproc OpenCV::imgcodecs PkgConfig::hwy
  nlohmann_json::nlohmann_json)
kilnsight_tests(pipeline kilnsight::pipeline kilnsight_config kilnsight_decide kilnsight_evaluate kilnsight_io kilnsight_model
  kilnsight_report kilnsight_train PkgConfig::codecs OpenCV::imgproc OpenCV::imgcodecs)
kilnsight_tests(table kilnsight_table OpenCV::imgcodecs)
kilnsight_tests(generator OpenCV::imgproc OpenCV::imgcodecs)
if(KILNSIGHT_STATION)
  kilnsight_tests(station kilnsight_station kilnsight_io kilnsight_report OpenCV::imgproc)
endif()
