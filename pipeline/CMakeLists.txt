# Each folder uses only those before it.
kilnsight_module(pipeline
  FOLDERS base checks config io prints weights detect model decide report evaluate train diagnostics
  USES kilnsight::features kilnsight::fuzzy nlohmann_json::nlohmann_json)
