# ThreadSanitizer cannot be combined with the other sanitizers.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(test_races races.cpp)
  target_link_libraries(test_races PRIVATE trellis_internal)
  target_compile_options(test_races PRIVATE -O1 -fsanitize=thread)
  target_link_options(test_races PRIVATE -fsanitize=thread)
  add_test(NAME races COMMAND test_races)
endif()
