# Only the program calibrates, so the libraries do without this module of OpenCV.
find_library(KILNSIGHT_OPENCV_calib3d opencv_calib3d REQUIRED)

kilnsight_folder(
  SOURCES chessboard.cpp lamp.cpp
  USES kilnsight::pipeline
  LINKS kilnsight_io kilnsight_model OpenCV::imgproc ${KILNSIGHT_OPENCV_calib3d})
