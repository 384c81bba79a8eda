kilnsight_folder(
  SOURCES message_pack.cpp migration.cpp model.cpp model_check.cpp model_file.cpp
  USES kilnsight_base kilnsight_checks kilnsight_detect kilnsight_prints kilnsight_weights
  LINKS kilnsight_config PkgConfig::msgpack PkgConfig::xxhash)
