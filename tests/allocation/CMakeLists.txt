# A program of its own, because it replaces operator new, which the sanitizers also do.
add_executable(test_allocation allocation.cpp)
target_link_libraries(test_allocation PRIVATE test_support)
add_test(NAME allocation COMMAND test_allocation)
set_tests_properties(allocation PROPERTIES LABELS unsanitized)
