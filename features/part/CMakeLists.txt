kilnsight_folder(
  SOURCES large_matrix.cpp outline.cpp part_area.cpp rails.cpp rectangle.cpp
  LINKS OpenCV::imgproc)
