# Every example is a program that the tests run. Its output must contain each text that follows
# "// Prints: " in its source.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE trellis_internal trellis::trellis)
  add_test(NAME example_${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:example_${name}> -DSOURCE=${source}
                   -P ${PROJECT_SOURCE_DIR}/.cmake/run-example.cmake
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
