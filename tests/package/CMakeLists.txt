add_test(NAME package
         COMMAND ${CMAKE_COMMAND} -DROUTE=install -DSOURCE=${PROJECT_SOURCE_DIR}
                 -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
set_tests_properties(package PROPERTIES LABELS unsanitized)
