# The consumer must have the same compiler and libraries as this build.
file(CONFIGURE OUTPUT tools.cmake CONTENT [[
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE FILEPATH "")
set(CMAKE_EXE_LINKER_FLAGS "@CMAKE_EXE_LINKER_FLAGS@" CACHE STRING "")
set(CMAKE_PREFIX_PATH "@CMAKE_PREFIX_PATH@" CACHE PATH "")
]] @ONLY)
add_test(NAME package
         COMMAND ${CMAKE_COMMAND} -DROUTE=install -DSOURCE=${PROJECT_SOURCE_DIR}
                 -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                 -DTOOLS=${CMAKE_CURRENT_BINARY_DIR}/tools.cmake
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
set_tests_properties(package PROPERTIES LABELS unsanitized)
