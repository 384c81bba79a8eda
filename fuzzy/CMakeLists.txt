kilnsight_module(fuzzy FOLDERS numeric clustering classifiers rules USES Eigen3::Eigen)
