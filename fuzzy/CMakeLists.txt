kilnsight_library(fuzzy)
target_link_libraries(kilnsight_fuzzy PUBLIC Eigen3::Eigen PRIVATE TBB::tbb fmt::fmt PkgConfig::hwy)
