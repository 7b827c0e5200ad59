find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT fragments.cpp DEPENDS assemble.py pages.py ${pages}
                   COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/assemble.py fragments.cpp)
add_executable(manual_fragments fragments.cpp)
target_include_directories(manual_fragments PRIVATE .)
target_link_libraries(manual_fragments PRIVATE trellis::trellis)
target_compile_options(manual_fragments PRIVATE -O0 -UNDEBUG -Wno-psabi)
# A fragment leaves its results unused, which no linter should see.
set_target_properties(manual_fragments PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME manual.cpp COMMAND manual_fragments WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(TARGET trellis_command)
  add_test(NAME manual.pages COMMAND Python3::Interpreter -B -m unittest -v test_pages
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(manual.pages PROPERTIES LABELS unsanitized
                       ENVIRONMENT TRELLIS=$<TARGET_FILE:trellis_command>)
endif()
