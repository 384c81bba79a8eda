kilnsight_folder(
  SOURCES outline.cpp part_area.cpp rails.cpp rectangle.cpp
  LINKS OpenCV::imgproc)
