find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

add_library(ricci_test_main OBJECT main.cpp)
ricci_compile_options(ricci_test_main)
ricci_expose_folder(ricci_test_main PUBLIC)
target_link_libraries(ricci_test_main PUBLIC Boost::unit_test_framework)

# One binary for the tests under FOLDERS, which mirror the source's.
function(ricci_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name} ${sources})
  ricci_compile_options(${name})
  target_compile_options(${name} PRIVATE -O0)  # Test code builds three times as fast, and does little work.
  target_link_libraries(${name} PRIVATE ricci_test_main ${arg_LIBRARIES})
  add_dependencies(${name} ricci_interval_module)
  if(TARGET ricci_jit_module)
    add_dependencies(${name} ricci_jit_module)
    target_compile_definitions(${name} PRIVATE RICCI_HAS_JIT)
  endif()
  add_test(NAME ${name} COMMAND ${name} --report_level=short)
endfunction()

ricci_add_tests(core_tests FOLDERS algebra expr parser backends/cpu backends/jit LIBRARIES ricci_session)
ricci_add_tests(language_tests FOLDERS eval session LIBRARIES ricci_session)
ricci_add_tests(program_tests FOLDERS repl)
target_compile_definitions(program_tests PRIVATE RICCI_PROGRAM="$<TARGET_FILE:ricci_program>"
                                                 RICCI_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
                                                 RICCI_ROOT="${PROJECT_SOURCE_DIR}")
add_dependencies(program_tests ricci_program)

add_subdirectory(docs)

# The reference algebra, and the checks that hold any device's algebra to it.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(ricci_test_support STATIC ${support_sources})
ricci_compile_options(ricci_test_support)
ricci_expose_folder(ricci_test_support PUBLIC)
target_compile_options(ricci_test_support PRIVATE -O1)
target_link_libraries(ricci_test_support PUBLIC ricci_session Boost::unit_test_framework)
target_link_libraries(core_tests PRIVATE ricci_test_support)
target_link_libraries(language_tests PRIVATE ricci_test_support)

# The CUDA back end. Its suites are separate entries, since each may be skipped for a reason of its own.
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS backends/cuda/*.cpp)
add_executable(cuda_tests ${cuda_sources})
ricci_compile_options(cuda_tests)
target_compile_options(cuda_tests PRIVATE -O0)
target_compile_definitions(cuda_tests PRIVATE RICCI_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                           RICCI_SHIM="${CMAKE_CURRENT_SOURCE_DIR}/backends/cuda/stand_in/shim.cuh")
target_link_libraries(cuda_tests PRIVATE ricci_test_main ricci_cuda ricci_test_support)
if(TARGET ricci_nvidia)
  target_compile_definitions(cuda_tests PRIVATE RICCI_NVIDIA)
  target_link_libraries(cuda_tests PRIVATE ricci_nvidia)
  set_property(TARGET cuda_tests APPEND PROPERTY BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}")
  add_dependencies(cuda_tests ricci_cuda_module)
endif()
foreach(suite stand_in device nvrtc disk_cache missing_gpu)
  add_test(NAME cuda_${suite} COMMAND cuda_tests --run_test=${suite} --report_level=short)
  set_tests_properties(cuda_${suite} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endforeach()
