kilnsight_folder(
  SOURCES csv.cpp outputs.cpp read_file.cpp statistics.cpp text.cpp wording.cpp
  USES TBB::tbb fmt::fmt
  LINKS PkgConfig::icu csv)
