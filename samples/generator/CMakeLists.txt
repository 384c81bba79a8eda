kilnsight_folder(
  SOURCES defects.cpp glaze.cpp print.cpp sample_set.cpp tile.cpp
  USES OpenCV::core
  LINKS OpenCV::imgproc OpenCV::imgcodecs fmt::fmt)
