# Needed by the public headers; trellis-config.cmake finds the same ones.
find_package(xsimd REQUIRED GLOBAL)
find_package(fmt 9 REQUIRED GLOBAL)
find_package(Boost 1.74 CONFIG REQUIRED GLOBAL)
find_package(range-v3 REQUIRED GLOBAL)

# Needed only to build the library.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_library(TRELLIS_CSV_LIBRARY csv REQUIRED)
find_path(TRELLIS_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(TRELLIS_LBFGS_LIBRARY lbfgs REQUIRED)
find_path(TRELLIS_LBFGS_INCLUDE_DIR lbfgs.h REQUIRED)
