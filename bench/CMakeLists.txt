find_package(benchmark REQUIRED)

# One program for each file. They are built for this CPU, as are the plain loops that they compare
# with, and only on request: cmake --build BUILD --target benchmarks
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_compile_options(bench_${name} PRIVATE -O3 -march=native)
  target_link_libraries(bench_${name} PRIVATE
    trellis_internal trellis::trellis benchmark::benchmark)
  add_dependencies(benchmarks bench_${name})
endforeach()
