kilnsight_folder(
  SOURCES alternation.cpp cluster.cpp outliers.cpp starts.cpp validity.cpp
  LINKS kilnsight_numeric TBB::tbb fmt::fmt)
