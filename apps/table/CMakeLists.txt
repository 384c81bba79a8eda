kilnsight_folder(
  SOURCES classify_command.cpp cluster_command.cpp cluster_plot.cpp describe_commands.cpp fitting.cpp grid.cpp
    labels.cpp learning.cpp numbers.cpp outcome.cpp rule_file.cpp samples.cpp
  USES kilnsight::pipeline kilnsight_base
  LINKS kilnsight_config csv PkgConfig::icu PkgConfig::re2)
