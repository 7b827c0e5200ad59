file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB vector_sources CONFIGURE_DEPENDS dispatch/*.cpp)
list(REMOVE_ITEM sources ${vector_sources})

add_library(trellis_objects OBJECT ${sources})
target_include_directories(trellis_objects SYSTEM PRIVATE
  ${TRELLIS_CSV_INCLUDE_DIR} ${TRELLIS_LBFGS_INCLUDE_DIR})
target_link_libraries(trellis_objects PRIVATE
  trellis_internal Eigen3::Eigen nlohmann_json::nlohmann_json TBB::tbb)
set(objects $<TARGET_OBJECTS:trellis_objects>)

# dispatch/ is compiled once for each instruction set. Vector code has the set in its name, but
# plain inline functions (std::vector's, say) do not, and the linker keeps the first copy that it
# meets. So the objects are always linked narrowest first, and never put in a static archive.
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
endif()
foreach(isa IN LISTS isas)
  add_library(trellis_objects_${isa} OBJECT ${vector_sources})
  target_compile_definitions(trellis_objects_${isa} PRIVATE TRELLIS_TARGET_ISA=${isa})
  target_compile_options(trellis_objects_${isa} PRIVATE ${${isa}_flags})
  target_link_libraries(trellis_objects_${isa} PRIVATE trellis_internal)
  if(NOT isa STREQUAL baseline)
    set_target_properties(trellis_objects_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    # Sanitizers watch the baseline copy here, and the widest in tests/wide.
    target_compile_options(trellis_objects_${isa} PRIVATE $<$<CONFIG:Sanitize>:-O0 -fno-sanitize=all>)
  endif()
  list(APPEND objects $<TARGET_OBJECTS:trellis_objects_${isa}>)
endforeach()

# The whole library as objects, for a program that should stand alone.
add_library(trellis_embedded INTERFACE)
target_link_libraries(trellis_embedded INTERFACE
  trellis_internal TBB::tbb ${TRELLIS_CSV_LIBRARY} ${TRELLIS_LBFGS_LIBRARY})
target_sources(trellis_embedded INTERFACE ${objects})

add_library(trellis_models SHARED)
target_link_libraries(trellis_models PUBLIC trellis_semirings
                      PRIVATE $<BUILD_INTERFACE:trellis_embedded>)
target_compile_definitions(trellis_models INTERFACE TRELLIS_DISPATCH)
set_target_properties(trellis_models PROPERTIES OUTPUT_NAME trellis VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  target_link_options(trellis_models PRIVATE
    LINKER:-Bsymbolic-functions LINKER:--version-script=${PROJECT_SOURCE_DIR}/.cmake/exports.map)
endif()
trellis_publish_headers(models)
trellis_export(models)
