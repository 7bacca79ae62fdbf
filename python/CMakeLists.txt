find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# It sees only the public headers, and has the library inside it.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
ricci_compile_options(_core)
ricci_expose_folder(_core PRIVATE)
target_link_libraries(_core PRIVATE ricci_static)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# The modules stand beside it, where it opens them by name.
set(binaries _core)
foreach(module IN ITEMS ricci_interval_module ricci_jit_module ricci_cuda_module)
  if(TARGET ${module})
    list(APPEND binaries ${module})
  endif()
endforeach()
set_target_properties(_core PROPERTIES INSTALL_RPATH "\$ORIGIN")
set_target_properties(${binaries} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${binaries} LIBRARY DESTINATION ricci COMPONENT python)
