include(CMakeFindDependencyMacro)
find_dependency(xsimd)
find_dependency(fmt 9)
find_dependency(Boost 1.74 CONFIG)
find_dependency(range-v3)

include(${CMAKE_CURRENT_LIST_DIR}/trellis-targets.cmake)
