kilnsight_library(pipeline)
target_link_libraries(kilnsight_pipeline
  PUBLIC kilnsight::features kilnsight::fuzzy nlohmann_json::nlohmann_json
  PRIVATE OpenCV::imgproc OpenCV::imgcodecs TBB::tbb fmt::fmt yaml-cpp PkgConfig::xxhash
    PkgConfig::icu PkgConfig::re2 PkgConfig::codecs)

# libcsv has neither a CMake package nor a pkg-config file.
target_link_libraries(kilnsight_pipeline PRIVATE csv)
