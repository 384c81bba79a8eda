# What the three libraries need. The command line and the station find their own.
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET GLOBAL icu-uc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET GLOBAL pugixml)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL libjpeg libpng libtiff-4>=4.5 libexif)

# Debian ships OpenCV's CMake package only with all of its modules; three are enough here.
find_path(KILNSIGHT_OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(module core imgproc imgcodecs)
  if(NOT TARGET OpenCV::${module})
    find_library(KILNSIGHT_OPENCV_${module} opencv_${module} REQUIRED)
    add_library(OpenCV::${module} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(OpenCV::${module} PROPERTIES
      IMPORTED_LOCATION ${KILNSIGHT_OPENCV_${module}}
      INTERFACE_INCLUDE_DIRECTORIES ${KILNSIGHT_OPENCV_HEADERS})
  endif()
endforeach()
