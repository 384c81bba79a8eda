kilnsight_folder(
  SOURCES discriminant.cpp embedding.cpp fixed_point_embedding.cpp nearest.cpp neighbours.cpp odds_simd.cpp
    prototypes.cpp refine.cpp
  LINKS kilnsight_numeric kilnsight_clustering TBB::tbb fmt::fmt PkgConfig::hwy)
