if((PROJECT_IS_TOP_LEVEL AND NOT RICCI_PYTHON) OR RICCI_TESTS OR RICCI_INSTALL)
  find_package(CLI11 2.1 CONFIG REQUIRED)
  pkg_check_modules(Edit REQUIRED IMPORTED_TARGET libedit)
else()  # A project that wants only the library needs neither, and builds the program only if it asks to.
  find_package(CLI11 2.1 CONFIG QUIET)
  pkg_check_modules(Edit QUIET IMPORTED_TARGET libedit)
  if(NOT CLI11_FOUND OR NOT Edit_FOUND)
    return()
  endif()
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ricci_program ${sources})
set_target_properties(ricci_program PROPERTIES OUTPUT_NAME ricci)
ricci_compile_options(ricci_program)
ricci_expose_folder(ricci_program PRIVATE)

# Linked statically, it starts sooner.
target_link_libraries(ricci_program PRIVATE ricci_static Boost::headers CLI11::CLI11 PkgConfig::Edit fmt::fmt Threads::Threads)
