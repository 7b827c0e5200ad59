if(NOT TARGET trellis_python)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)
set(TRELLIS_TORCH_PYTHON /usr/bin/python3 CACHE FILEPATH
    "A Python of the same version that has pytest and a CPU build of torch")

# Runs pytest on the package in the build tree.
function(trellis_pytest name python)
  add_test(NAME ${name} COMMAND ${python} -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS unsanitized
                       ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endfunction()

trellis_pytest(python ${Python_EXECUTABLE} --ignore test_torch.py --ignore test_dask.py)
trellis_pytest(python.dask ${Python_EXECUTABLE} test_dask.py)
trellis_pytest(python.torch ${TRELLIS_TORCH_PYTHON} test_torch.py)
