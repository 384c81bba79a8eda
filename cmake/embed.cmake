# Builds text files (HTML, CSS, JavaScript) into a target, so that the program needs no data folder:
#
#   kilnsight_embed(target NAMESPACE kilnsight::web HEADER web_files.hpp FILES web/index.html web/app.js)
#
# The target can then include "web_files.hpp" and call `std::string_view kilnsight::web::embedded_file("app.js")`,
# which is empty for any other name. Editing one of the files rebuilds one small source file.
function(kilnsight_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAMESPACE;HEADER" "FILES")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  cmake_path(REPLACE_EXTENSION arg_HEADER .cpp OUTPUT_VARIABLE source)
  list(TRANSFORM arg_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  set(signature "std::string_view embedded_file(std::string_view name)")

  file(CONFIGURE OUTPUT ${folder}/${arg_HEADER} CONTENT
    "#pragma once\n#include <string_view>\nnamespace ${arg_NAMESPACE} {\n${signature};\n}\n")
  add_custom_command(OUTPUT ${folder}/${source}
    COMMAND ${CMAKE_COMMAND} -Doutput=${folder}/${source} -Dnamespace=${arg_NAMESPACE} "-Dsignature=${signature}"
      "-Dfiles=${arg_FILES}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${arg_FILES} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${source})
  set_source_files_properties(${folder}/${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# At build time this file runs as a script, and writes the source.
if(CMAKE_SCRIPT_MODE_FILE)
  file(WRITE ${output} "#include <string_view>\nnamespace ${namespace} {\n${signature} {\n")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(APPEND ${output} "if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
  endforeach()
  file(APPEND ${output} "return {};\n}\n}\n")
endif()
