kilnsight_folder(
  SOURCES capture.cpp colour_histogram.cpp fingerprint.cpp frame_integrity.cpp
  LINKS kilnsight_part OpenCV::imgproc PkgConfig::xxhash)
target_compile_options(kilnsight_quality PRIVATE -fopenmp-simd -funroll-loops)
