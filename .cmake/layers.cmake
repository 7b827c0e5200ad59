# Makes trellis_<layer> available as trellis::<layer>, here and in the installed package.
function(trellis_export layer)
  add_library(trellis::${layer} ALIAS trellis_${layer})
  set_target_properties(trellis_${layer} PROPERTIES EXPORT_NAME ${layer})
  install(TARGETS trellis_${layer} EXPORT trellis-targets)
endfunction()

# Makes the headers of a top-level folder available as <trellis/<layer>/...>.
function(trellis_publish_headers layer)
  set(root ${PROJECT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${root}/trellis)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${root}/trellis/${layer} SYMBOLIC)
  target_include_directories(trellis_${layer} INTERFACE $<BUILD_INTERFACE:${root}>)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trellis
          FILES_MATCHING PATTERN "*.hpp" PATTERN dispatch EXCLUDE)
endfunction()

# What the project's own sources are compiled with.
add_library(trellis_internal INTERFACE)
target_link_libraries(trellis_internal INTERFACE trellis_semirings)
target_compile_definitions(trellis_internal INTERFACE TRELLIS_DISPATCH)
target_compile_options(trellis_internal INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Wno-psabi
  -fno-semantic-interposition
  # A project that fetches Trellis and sets no build type still gets a fast library.
  $<$<CONFIG:>:-O2 -DNDEBUG>)

# The kernel is unrolled by hand, so -O3 only adds compile time.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
