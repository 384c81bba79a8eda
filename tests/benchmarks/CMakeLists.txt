find_package(benchmark REQUIRED)

function(kilnsight_benchmark_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  kilnsight_warnings(${name})
endfunction()

kilnsight_benchmark_program(kernels kilnsight::pipeline kilnsight_io kilnsight_weights OpenCV::imgcodecs TBB::tbb
  benchmark::benchmark_main)
kilnsight_benchmark_program(read_images PkgConfig::codecs)
kilnsight_benchmark_program(write_tiles kilnsight_generator OpenCV::imgcodecs TBB::tbb)
kilnsight_benchmark_program(time_inspections kilnsight::pipeline kilnsight_io)
kilnsight_benchmark_program(first_stage kilnsight::pipeline kilnsight_model)
