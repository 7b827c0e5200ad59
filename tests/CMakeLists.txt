find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_support OBJECT support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC
  trellis_internal trellis::trellis Catch2::Catch2 rapidcheck nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC TRELLIS_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
# Tests spend their time compiling, not running; and they keep the library's assertions.
target_compile_options(test_support PUBLIC -O1 -UNDEBUG)

# One program for each folder of Catch2 tests.
function(trellis_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_support)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endfunction()

foreach(folder engine semirings queries chains models fitting)
  trellis_test_folder(${folder})
endforeach()

foreach(isa baseline avx2)
  add_test(NAME queries_${isa} COMMAND test_queries)
  set_tests_properties(queries_${isa} PROPERTIES ENVIRONMENT TRELLIS_ISA=${isa} LABELS unsanitized)
endforeach()

# A folder with a CMakeLists.txt registers its own tests.
file(GLOB scripted CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS scripted)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
