kilnsight_folder(
  SOURCES attribution.cpp cell_groups.cpp cell_scores.cpp classifier.cpp defect_size.cpp detector.cpp findings.cpp
    strokes.cpp
  LINKS kilnsight_base OpenCV::imgproc)
