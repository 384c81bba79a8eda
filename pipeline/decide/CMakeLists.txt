kilnsight_folder(
  SOURCES batch.cpp calibration.cpp grader.cpp inspector.cpp router.cpp sorting.cpp
  USES kilnsight_config
  LINKS kilnsight_io kilnsight_model OpenCV::imgproc)
