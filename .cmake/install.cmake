include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/trellis)
write_basic_package_version_file(trellis-config-version.cmake COMPATIBILITY SameMinorVersion)

install(DIRECTORY include/trellis DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT trellis-targets NAMESPACE trellis:: DESTINATION ${package_dir})
install(FILES .cmake/trellis-config.cmake ${PROJECT_BINARY_DIR}/trellis-config-version.cmake
        DESTINATION ${package_dir})
