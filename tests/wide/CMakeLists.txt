# The kit and the shuffles on the widest registers of this CPU. It is a program of its own, so that no other test
# is linked with inline functions that were compiled for them.
add_executable(test_wide kit.cpp shuffles.cpp)
target_compile_options(test_wide PRIVATE -march=native)
target_link_libraries(test_wide PRIVATE test_support)
add_test(NAME wide COMMAND test_wide)
