# Debian's shared OpenCV brings Mesa and LLVM, which are larger than all else together, for three functions of OpenGL that
# nothing here calls. So the program takes what it uses of OpenCV, and of the LAPACK under it, from their archives.
find_library(KILNSIGHT_LAPACK lapack/liblapack.a REQUIRED)
find_library(KILNSIGHT_BLAS blas/libblas.a REQUIRED)
set(under_opencv ${KILNSIGHT_LAPACK} ${KILNSIGHT_BLAS} -l:libgfortran.a -l:libquadmath.a z TBB::tbb)
target_link_libraries(OpenCV::core INTERFACE "$<$<BOOL:$<TARGET_PROPERTY:KILNSIGHT_STATIC_OPENCV>>:${under_opencv}>")

set_target_properties(kilnsight PROPERTIES KILNSIGHT_STATIC_OPENCV ON)
target_link_options(kilnsight PRIVATE LINKER:--gc-sections LINKER:--as-needed)
foreach(function glXGetCurrentContext glXGetCurrentDisplay glXGetProcAddressARB)
  target_link_options(kilnsight PRIVATE LINKER:--defsym=${function}=0)
endforeach()
