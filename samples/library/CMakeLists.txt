# A project of its own that uses Kilnsight: the installed one, or with -DKILNSIGHT_URL=... one that it builds from git.
cmake_minimum_required(VERSION 3.25)
project(inspect_mat LANGUAGES CXX)

if(KILNSIGHT_URL)
  include(FetchContent)
  FetchContent_Declare(kilnsight GIT_REPOSITORY ${KILNSIGHT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(kilnsight)
else()
  find_package(kilnsight 0.1 REQUIRED)
endif()

add_executable(inspect_mat inspect_mat.cpp)
target_link_libraries(inspect_mat PRIVATE kilnsight::pipeline OpenCV::imgcodecs)
