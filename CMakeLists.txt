cmake_minimum_required(VERSION 3.25)
project(trellis VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Dynamic programming on chains, in any semiring")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
option(TRELLIS_BUILD_COMMAND "Build the trellis command" ${PROJECT_IS_TOP_LEVEL})
option(TRELLIS_BUILD_PYTHON "Build the Python package" OFF)

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)
include(.cmake/layers.cmake)

add_library(trellis_engine INTERFACE)
target_compile_features(trellis_engine INTERFACE cxx_std_20)
target_include_directories(trellis_engine INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(trellis_engine INTERFACE fmt::fmt Boost::headers)
# Only the headers: Debian's xsimd target links to xtl, which the package does not bring.
target_include_directories(trellis_engine SYSTEM INTERFACE
  $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
trellis_export(engine)

add_library(trellis_semirings INTERFACE)
target_link_libraries(trellis_semirings INTERFACE trellis_engine range-v3::range-v3)
trellis_publish_headers(semirings)
trellis_export(semirings)

add_subdirectory(models)

add_library(trellis_trellis INTERFACE)
target_link_libraries(trellis_trellis INTERFACE trellis_models)
trellis_export(trellis)

if(TRELLIS_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
if(TRELLIS_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(.cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(docs/examples)
    add_subdirectory(bench)
  endif()
endif()
