kilnsight_library(generator)
target_link_libraries(kilnsight_generator PUBLIC OpenCV::core PRIVATE OpenCV::imgproc OpenCV::imgcodecs fmt::fmt)
