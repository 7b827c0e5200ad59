find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(trellis_command_objects OBJECT ${sources})
target_link_libraries(trellis_command_objects PRIVATE trellis_internal CLI11::CLI11)
target_compile_definitions(trellis_command_objects PRIVATE TRELLIS_VERSION="${PROJECT_VERSION}")
# Parsing arguments is slow to compile and quick to run.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

# These objects come before the library's, for the reason given in models/CMakeLists.txt.
add_executable(trellis_command $<TARGET_OBJECTS:trellis_command_objects>)
target_link_libraries(trellis_command PRIVATE trellis_embedded)
set_target_properties(trellis_command PROPERTIES OUTPUT_NAME trellis
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS trellis_command)
