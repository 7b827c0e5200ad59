function(trellis_compile_error mistake cause)
  string(TOLOWER ${mistake} name)
  add_test(NAME compile_error_${name}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DMISTAKE=${mistake}
                   -DCAUSE=${cause} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp
                   "-DINCLUDES=$<TARGET_PROPERTY:test_support,INCLUDE_DIRECTORIES>"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(compile_error_${name} PROPERTIES LABELS unsanitized)
endfunction()

trellis_compile_error(MISSING_OPERATION "semiring.times.a, b.")
trellis_compile_error(BRANCH_ON_MASK "use select.mask, a, b.")
trellis_compile_error(UNFIT_LEXICOGRAPHIC "lexicographic pair must be selective and strictly")
trellis_compile_error(UNFIT_K_BEST "base of k-best must be selective and strictly")
