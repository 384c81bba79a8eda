kilnsight_folder(
  SOURCES discriminant.cpp embedding.cpp neighbours.cpp prototypes.cpp refine.cpp
  LINKS kilnsight_numeric kilnsight_clustering TBB::tbb fmt::fmt)
