kilnsight_folder(
  SOURCES capture_check.cpp check_picture.cpp dataset_check.cpp feature_table.cpp mosaic.cpp
  LINKS kilnsight_checks kilnsight_io kilnsight_report kilnsight_train OpenCV::imgproc)
