kilnsight_folder(
  SOURCES capture_limits.cpp familiarity.cpp frame_sizes.cpp makeup_limits.cpp shape_limits.cpp
  LINKS kilnsight_base OpenCV::imgproc)
