kilnsight_folder(
  SOURCES alignment.cpp face.cpp face_average.cpp removal.cpp removal_simd.cpp thumbnail.cpp warp.cpp
  LINKS kilnsight_descriptors kilnsight_part OpenCV::imgproc TBB::tbb PkgConfig::hwy)
