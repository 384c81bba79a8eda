# Only the program calibrates, so the libraries do without these modules of OpenCV.
kilnsight_import_opencv(flann OpenCV::core)
kilnsight_import_opencv(features2d OpenCV::flann OpenCV::imgproc)
kilnsight_import_opencv(calib3d OpenCV::features2d)

kilnsight_folder(
  SOURCES chessboard.cpp lamp.cpp
  USES kilnsight::pipeline
  LINKS kilnsight_io kilnsight_model OpenCV::calib3d)
