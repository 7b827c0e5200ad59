if(NOT TARGET trellis_command)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Runs a unittest module, or part of one, against the built command. Further arguments set
# environment variables.
function(trellis_command_test name tests)
  add_test(NAME command.${name} COMMAND Python3::Interpreter -B -m unittest ${tests}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST command.${name} PROPERTY ENVIRONMENT
               TRELLIS=$<TARGET_FILE:trellis_command> ${ARGN})
endfunction()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(REMOVE_ITEM modules test_cases.py test_older_cpus.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${module})
  trellis_command_test(${name} ${module})
endforeach()

# A sanitizer needs more address space than these tests allow.
set_property(TEST command.limits PROPERTY LABELS unsanitized)

foreach(isa baseline avx2 avx512)
  trellis_command_test(cases.${isa} test_cases.py TRELLIS_ISA=${isa})
endforeach()

find_program(TRELLIS_QEMU qemu-x86_64)
if(TRELLIS_QEMU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  trellis_command_test(older_cpus test_older_cpus.py QEMU=${TRELLIS_QEMU})
  set_property(TEST command.older_cpus PROPERTY LABELS unsanitized)
endif()
