kilnsight_folder(
  SOURCES outline.cpp part_area.cpp rectangle.cpp
  LINKS OpenCV::imgproc)
