if(IS_ABSOLUTE "${Python_EXECUTABLE}" AND NOT EXISTS "${Python_EXECUTABLE}")
  message(WARNING "The Python package is left out, as there is no ${Python_EXECUTABLE}. "
                  "Run .ci/venv to make it.")
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_build_library(nanobind-static AS_SYSINCLUDE)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
add_library(trellis_python_objects OBJECT ${sources})
# NumPy comes first, as Debian links its own, older headers into those of Python.
target_link_libraries(trellis_python_objects PRIVATE
  Python::NumPy trellis_internal nanobind-static Eigen3::Eigen)
target_compile_definitions(trellis_python_objects PRIVATE TRELLIS_VERSION="${PROJECT_VERSION}")
set_target_properties(trellis_python_objects PROPERTIES CXX_VISIBILITY_PRESET hidden)

# These objects come before the library's, for the reason given in models/CMakeLists.txt.
nanobind_add_module(trellis_python NB_SUPPRESS_WARNINGS NOSTRIP $<TARGET_OBJECTS:trellis_python_objects>)
target_link_libraries(trellis_python PRIVATE trellis_embedded)
if(NOT APPLE)
  target_link_options(trellis_python PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)
endif()

# This folder of the build tree is a whole package, for PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/trellis)
set_target_properties(trellis_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS trellis/*.py trellis/*.pyi trellis/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS trellis_python DESTINATION trellis COMPONENT python EXCLUDE_FROM_ALL)
