# Builds and runs the README's C++ example as a project of its own in WORK. ROUTE is `install`, for
# find_package on an install of BUILD with its TOOLS, or `fetch`, for FetchContent from the last
# commit of SOURCE.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${WORK})
file(READ ${SOURCE}/README.md readme)
string(REGEX MATCH "```cpp\n([^`]*)```" ignored "${readme}")
file(WRITE ${WORK}/consumer/example.cpp "${CMAKE_MATCH_1}")

if(ROUTE STREQUAL install)
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix)
  run(${WORK}/prefix/bin/trellis --version)
  set(options -Dtrellis_ROOT=${WORK}/prefix -C ${TOOLS})
else()
  execute_process(COMMAND git -C ${SOURCE} rev-parse HEAD OUTPUT_VARIABLE commit
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(options -DREPOSITORY=file://${SOURCE} -DCOMMIT=${commit})
endif()
run(${CMAKE_COMMAND} -S ${WORK}/consumer -B ${WORK}/build -G Ninja ${options})
run(${CMAKE_COMMAND} --build ${WORK}/build)

set(PROGRAM ${WORK}/build/example)
set(SOURCE ${WORK}/consumer/example.cpp)
include(${CMAKE_CURRENT_LIST_DIR}/../../.cmake/run-example.cmake)
