find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED libhwy)
pkg_check_modules(Sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(OpenBLAS REQUIRED openblas)
pkg_check_modules(Zip REQUIRED libzip>=1.6)
pkg_check_modules(Png REQUIRED libpng>=1.6)
find_path(Random123_INCLUDE_DIR Random123/threefry.h REQUIRED)

function(ricci_is_llvm_19 accepted program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  execute_process(COMMAND ${program} --link-static --libfiles orcjit RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT version MATCHES "^19\\." OR NOT status EQUAL 0)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config VALIDATOR ricci_is_llvm_19
             DOC "That of an LLVM 19 with static libraries")

# 12.1 raised the limit on a kernel's arguments from 4 KiB, which a kernel of high rank can pass.
find_package(CUDAToolkit 12.1 QUIET)
