kilnsight_folder(
  SOURCES changes.cpp check.cpp check_set.cpp frame_sizes.cpp observation.cpp outline_references.cpp
    shade_references.cpp standard_checks.cpp surface_references.cpp tolerance.cpp
  LINKS kilnsight_base OpenCV::imgproc)
