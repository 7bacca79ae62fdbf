cmake_minimum_required(VERSION 3.25)
project(ricci VERSION 0.1.0 DESCRIPTION "A symbolic expression evaluator over tensor algebras" LANGUAGES CXX)

option(RICCI_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RICCI_INSTALL "Install the program, the shared library and its headers" ${PROJECT_IS_TOP_LEVEL})
option(RICCI_JIT "Build the JIT module, if LLVM 19 is found" ON)
option(RICCI_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH "\$ORIGIN/../lib")  # Where programs find the modules.

# With no build type, as in many a project that includes this one, the kernels would not be optimised at all.
if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  add_compile_options($<$<CONFIG:>:-O2>)
  add_compile_definitions($<$<CONFIG:>:NDEBUG>)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

foreach(folder algebra expr parser backends eval session repl)
  add_subdirectory(${folder})
endforeach()

if(RICCI_INSTALL)
  include(cmake/Install.cmake)
endif()
if(RICCI_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

if(RICCI_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools)
  add_subdirectory(bench)
  if(RICCI_INSTALL AND PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tests/package)
  endif()
endif()
