kilnsight_folder(
  SOURCES cell_groups.cpp cell_scores.cpp classifier.cpp defect_size.cpp findings.cpp strokes.cpp surface.cpp
  LINKS kilnsight_base OpenCV::imgproc)
