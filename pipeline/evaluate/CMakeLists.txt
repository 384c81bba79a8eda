kilnsight_folder(
  SOURCES evaluation.cpp evaluation_page.cpp figures.cpp recommendation.cpp scorecard.cpp
  USES kilnsight_report
  LINKS kilnsight_decide kilnsight_io OpenCV::imgproc PkgConfig::re2)
