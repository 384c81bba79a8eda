kilnsight_folder(
  SOURCES changes.cpp check.cpp check_set.cpp frame_sizes.cpp outline_references.cpp surface_references.cpp
    tolerance.cpp
  LINKS kilnsight_base OpenCV::imgproc)
