kilnsight_folder(
  SOURCES dense_simd.cpp kernels_simd.cpp normaliser.cpp validation.cpp
  LINKS fmt::fmt PkgConfig::hwy)
