kilnsight_folder(
  SOURCES image_pyramid.cpp block_means_simd.cpp descriptor.cpp global/cielab.cpp global/gabor.cpp global/glcm.cpp
    global/image_texture.cpp global/lbp.cpp texture/cell_gauge.cpp texture/grid_kernels_simd.cpp
    texture/measure_planes.cpp texture/measures.cpp texture/pixel_kernels_simd.cpp texture/plane_filters.cpp
    texture/plane_graph.cpp texture/plane_kernels_simd.cpp texture/surface.cpp texture/texture_descriptor.cpp
  LINKS kilnsight_part OpenCV::imgproc TBB::tbb fmt::fmt PkgConfig::hwy)
