kilnsight_folder(
  SOURCES prints.cpp
  USES kilnsight_checks
  LINKS kilnsight_io)
