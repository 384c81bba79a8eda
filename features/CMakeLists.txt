kilnsight_library(features)
target_link_libraries(kilnsight_features PUBLIC OpenCV::core PRIVATE OpenCV::imgproc TBB::tbb fmt::fmt PkgConfig::hwy
  PkgConfig::xxhash)
