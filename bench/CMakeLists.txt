# Built with the tests, so that they keep compiling, and run by hand on a quiet machine.
foreach(name IN ITEMS calls cancellation concurrent)
  add_executable(bench_${name} ${name}.cpp)
  ricci_compile_options(bench_${name})
  ricci_expose_folder(bench_${name} PRIVATE)
  target_link_libraries(bench_${name} PRIVATE ricci::ricci Boost::headers fmt::fmt Threads::Threads)
endforeach()
target_include_directories(bench_cancellation PRIVATE ${PROJECT_BINARY_DIR}/layers/ricci_test_main)  # For tests/support.

# All of the comparison with ExprTk but ExprTk itself, which only `./dev bench` fetches and builds.
add_library(bench_scalar_cases OBJECT scalar/formulas.cpp scalar/main.cpp)
ricci_compile_options(bench_scalar_cases)
ricci_expose_folder(bench_scalar_cases PUBLIC)
target_link_libraries(bench_scalar_cases PUBLIC ricci::ricci fmt::fmt)

set(RICCI_EXPRTK_DIR "" CACHE PATH "The folder of exprtk.hpp, for bench_scalar")
if(RICCI_EXPRTK_DIR)
  add_executable(bench_scalar EXCLUDE_FROM_ALL scalar/exprtk_sweep.cpp)
  target_include_directories(bench_scalar SYSTEM PRIVATE ${RICCI_EXPRTK_DIR})
  # None of these bears on the speed of a formula.
  target_compile_definitions(bench_scalar PRIVATE exprtk_disable_string_capabilities exprtk_disable_rtl_io
                                                  exprtk_disable_rtl_io_file exprtk_disable_rtl_vecops)
  target_link_libraries(bench_scalar PRIVATE bench_scalar_cases)
  set_target_properties(bench_scalar PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Or clang-tidy would read it all.
endif()
