kilnsight_folder(
  SOURCES image_pyramid.cpp global/cielab.cpp global/gabor.cpp global/glcm.cpp global/image_texture.cpp global/lbp.cpp
    texture/chroma.cpp texture/grain.cpp texture/grid_kernels_simd.cpp texture/measures.cpp
    texture/pixel_kernels_simd.cpp texture/planar.cpp texture/plane_filters.cpp texture/pyramid.cpp
    texture/texture_descriptor.cpp
  LINKS kilnsight_part OpenCV::imgproc TBB::tbb fmt::fmt PkgConfig::hwy)
target_compile_options(kilnsight_descriptors PRIVATE -fopenmp-simd)
