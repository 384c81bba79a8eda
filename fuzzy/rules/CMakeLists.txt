kilnsight_folder(
  SOURCES extraction.cpp fuzzify.cpp ranking.cpp rule_text.cpp rules.cpp sets.cpp terms.cpp
  LINKS kilnsight_numeric TBB::tbb fmt::fmt)
