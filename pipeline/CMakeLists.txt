kilnsight_library(pipeline)
target_link_libraries(kilnsight_pipeline
  PUBLIC kilnsight::features kilnsight::fuzzy nlohmann_json::nlohmann_json
  PRIVATE OpenCV::imgproc OpenCV::imgcodecs TBB::tbb fmt::fmt yaml-cpp PkgConfig::xxhash
    PkgConfig::icu PkgConfig::re2 PkgConfig::codecs)

# libcsv has neither a CMake package nor a pkg-config file.
target_link_libraries(kilnsight_pipeline PRIVATE csv)

# Reports: Mustache templates, with their pictures in base64.
find_path(KILNSIGHT_MUSTACHE_HEADERS kainjow/mustache.hpp REQUIRED)
target_include_directories(kilnsight_pipeline SYSTEM PRIVATE ${KILNSIGHT_MUSTACHE_HEADERS})
target_link_libraries(kilnsight_pipeline PRIVATE PkgConfig::absl_strings)
file(GLOB report_files CONFIGURE_DEPENDS src/report/web/*)
kilnsight_embed(kilnsight_pipeline NAMESPACE kilnsight::web HEADER report_files.hpp FILES ${report_files})
