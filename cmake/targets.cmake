function(kilnsight_warnings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${KILNSIGHT_WERROR}>:-Werror>)
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC takes each source of a unity build for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
endfunction()

# The current folder as the static library kilnsight_<folder>:
#
#   kilnsight_folder(SOURCES router.cpp ... USES kilnsight_model ... LINKS OpenCV::imgproc ...)
#
# Its headers are included as "<folder>/name.hpp", and only a target that uses it can find them. USES lists what its
# headers need, and LINKS what only its sources need.
function(kilnsight_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;USES;LINKS")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(target kilnsight_${folder})
  add_library(${target} STATIC ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  set_target_properties(${target} PROPERTIES EXPORT_NAME internal_${folder} POSITION_INDEPENDENT_CODE ON)
  kilnsight_warnings(${target})

  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)

  # Highway compiles these files once for each instruction set, by including them again.
  list(FILTER arg_SOURCES INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${arg_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
endfunction()

# The library kilnsight::<module> that users link: the headers in include/, which need USES, and the code of FOLDERS.
function(kilnsight_module module)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  add_library(kilnsight_${module} INTERFACE)
  add_library(kilnsight::${module} ALIAS kilnsight_${module})
  set_target_properties(kilnsight_${module} PROPERTIES EXPORT_NAME ${module})
  set(headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_include_directories(kilnsight_${module} INTERFACE ${headers})
  target_compile_features(kilnsight_${module} INTERFACE cxx_std_20)
  target_link_libraries(kilnsight_${module} INTERFACE ${arg_USES})
  set_property(GLOBAL APPEND PROPERTY KILNSIGHT_LIBRARIES kilnsight_${module})

  foreach(folder IN LISTS arg_FOLDERS)
    add_subdirectory(${folder})
    target_include_directories(kilnsight_${folder} PUBLIC ${headers})
    target_link_libraries(kilnsight_${folder} PUBLIC ${arg_USES})
    target_link_libraries(kilnsight_${module} INTERFACE $<LINK_ONLY:kilnsight_${folder}>)
    set_property(GLOBAL APPEND PROPERTY KILNSIGHT_LIBRARIES kilnsight_${folder})
  endforeach()
endfunction()
