# Read by find_package(kilnsight). The libraries are static, so their users link what they depend on.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kilnsight-targets.cmake)
