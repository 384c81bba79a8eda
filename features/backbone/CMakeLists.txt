if(KILNSIGHT_BACKBONE)
  # Only its header: the library is loaded when a model first needs it.
  find_path(KILNSIGHT_ONEDNN_HEADERS oneapi/dnnl/dnnl.h REQUIRED)
  kilnsight_folder(
    SOURCES backbone_descriptor.cpp onednn.cpp safetensors.cpp transformer.cpp
    LINKS kilnsight_part OpenCV::imgproc TBB::tbb nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  target_include_directories(kilnsight_backbone SYSTEM PUBLIC $<BUILD_INTERFACE:${KILNSIGHT_ONEDNN_HEADERS}>)
else()
  kilnsight_folder(SOURCES left_out.cpp)
endif()
