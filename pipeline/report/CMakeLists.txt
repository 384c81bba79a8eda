kilnsight_folder(
  SOURCES explanations/describe.cpp explanations/explain.cpp explanations/explanation_json.cpp
    explanations/explanation_picture.cpp explanations/model_words.cpp explanations/region_words.cpp
    explanations/route_words.cpp explanations/view_frames.cpp pages/batch_report.cpp pages/gallery.cpp
    pages/model_page.cpp pages/page.cpp pictures/canvas.cpp pictures/pictures.cpp records/defect_tally.cpp
    records/formats.cpp records/route_counts.cpp records/sorter.cpp
  USES kilnsight_base
  LINKS kilnsight_decide kilnsight_io kilnsight_model OpenCV::imgproc PkgConfig::crypto)

file(GLOB page_files CONFIGURE_DEPENDS pages/web/*)
kilnsight_embed(kilnsight_report NAMESPACE kilnsight::web HEADER report_files.hpp FILES ${page_files})
