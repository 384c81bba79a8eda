kilnsight_folder(
  SOURCES defects.cpp glaze.cpp print.cpp sample_set.cpp tile.cpp
  USES OpenCV::core
  LINKS kilnsight_io OpenCV::imgproc fmt::fmt)
