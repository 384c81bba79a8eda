kilnsight_folder(
  SOURCES capture_check.cpp check_picture.cpp feature_table.cpp
  LINKS kilnsight_io kilnsight_report OpenCV::imgproc)
