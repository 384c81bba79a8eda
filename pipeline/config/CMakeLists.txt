kilnsight_folder(
  SOURCES camera_file.cpp grading_rules.cpp part_pattern.cpp recipe.cpp recipe_settings.cpp settings.cpp
    term_setting.cpp yaml_reader.cpp yaml_value.cpp yaml_writer.cpp
  USES kilnsight_base
  LINKS kilnsight_checks yaml-cpp PkgConfig::re2)
