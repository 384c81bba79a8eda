kilnsight_folder(
  SOURCES batch.cpp calibration.cpp grader.cpp inspector.cpp router.cpp
  LINKS kilnsight_config kilnsight_io kilnsight_model OpenCV::imgproc)
