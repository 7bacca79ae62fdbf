include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The modules are opened by name, on the search path of the program or library that asks. Paths from $ORIGIN
# let the prefix move.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ricci_program APPEND PROPERTY INSTALL_RPATH "\$ORIGIN/${bin_to_lib}" ${CMAKE_BUILD_RPATH})
set_property(TARGET ricci_shared APPEND PROPERTY INSTALL_RPATH "\$ORIGIN")
set(binaries ricci_program ricci_interval_module)
if(TARGET ricci_jit_module)
  list(APPEND binaries ricci_jit_module)
endif()
if(TARGET ricci_cuda_module)
  set_property(TARGET ricci_cuda_module APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
  list(APPEND binaries ricci_cuda_module)
endif()

# To leave room for another path, CMake would end the built one with an empty entry, which is the working folder.
set_target_properties(${binaries} ricci_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${binaries} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS ricci_shared EXPORT ricci INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY algebra/include/ session/include/ TYPE INCLUDE PATTERN detail EXCLUDE)
install(FILES repl/ricci.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# The shared library asks nothing of its users but C++20, so its target is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ricci)
install(EXPORT ricci NAMESPACE ricci:: FILE ricci-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ricci-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ricci-config.cmake ${PROJECT_BINARY_DIR}/ricci-config-version.cmake DESTINATION ${package_folder})
