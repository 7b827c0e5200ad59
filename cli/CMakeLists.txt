find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(trellis_command ${sources})
target_link_libraries(trellis_command PRIVATE trellis_embedded CLI11::CLI11)
target_compile_definitions(trellis_command PRIVATE TRELLIS_VERSION="${PROJECT_VERSION}")
set_target_properties(trellis_command PROPERTIES OUTPUT_NAME trellis
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS trellis_command)
