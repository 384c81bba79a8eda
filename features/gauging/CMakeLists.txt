kilnsight_folder(
  SOURCES camera.cpp shade.cpp size.cpp
  LINKS kilnsight_part OpenCV::imgproc TBB::tbb)
target_compile_options(kilnsight_gauging PRIVATE -fopenmp-simd)
