cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(DEFINED REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(trellis GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(trellis)
else()
  find_package(trellis REQUIRED)
endif()

add_executable(example example.cpp)
target_link_libraries(example PRIVATE trellis::trellis)
