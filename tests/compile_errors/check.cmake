# Checks that SOURCE with the macro MISTAKE fails to compile, with one error that says CAUSE.
list(TRANSFORM INCLUDES PREPEND -I)
list(REMOVE_ITEM INCLUDES -I/usr/include)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDES} -D${MISTAKE} ${SOURCE}
                RESULT_VARIABLE status ERROR_VARIABLE output)
string(REGEX MATCHALL "error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
if(status EQUAL 0 OR NOT output MATCHES "${CAUSE}" OR NOT error_count EQUAL 1
   OR line_count GREATER 50)
  message(FATAL_ERROR "wanted one error of at most 50 lines that says \"${CAUSE}\":\n${output}")
endif()
message(STATUS "${line_count} lines")
