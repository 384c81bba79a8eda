kilnsight_folder(
  SOURCES batch.cpp calibration.cpp inspector.cpp router.cpp
  USES kilnsight_config
  LINKS kilnsight_io kilnsight_model OpenCV::imgproc)
