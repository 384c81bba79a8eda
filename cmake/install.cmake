# What `cmake --install` and `cpack` deliver: the component `program`, and the component `library` for C++ users.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY KILNSIGHT_LIBRARIES)
install(TARGETS ${libraries} EXPORT kilnsight-targets COMPONENT library
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/kilnsight COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY fuzzy/include/ features/include/ pipeline/include/ TYPE INCLUDE COMPONENT library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kilnsight)
install(EXPORT kilnsight-targets NAMESPACE kilnsight:: DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(kilnsight-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/kilnsight-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/kilnsight-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)

if(KILNSIGHT_APPS)
  add_custom_command(OUTPUT kilnsight.1.gz
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/man-page $<TARGET_FILE:kilnsight> kilnsight.1.gz
    DEPENDS kilnsight cmake/man-page
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS kilnsight.1.gz)
  install(TARGETS kilnsight COMPONENT program)
  install(FILES ${PROJECT_BINARY_DIR}/kilnsight.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
  install(FILES cmake/kilnsight.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kilnsight
    COMPONENT program)
  install(DIRECTORY docs configs TYPE DOC COMPONENT program)
  install(FILES README.md TYPE DOC COMPONENT program)
endif()

file(STRINGS cmake/packages.txt library_packages REGEX "^library ")
string(REGEX REPLACE "(^|;)library" "" library_packages "${library_packages}")
string(STRIP "${library_packages}" library_packages)
string(REPLACE " " ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "${library_packages}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT Kilnsight)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME kilnsight)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
if(KILNSIGHT_BACKBONE)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdnnl2, libcurl4, ca-certificates")
endif()
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "Learns from photographs of ceramic parts, then inspects and routes others.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libkilnsight-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Kilnsight's static C++ libraries, headers and CMake package.")
include(CPack)
