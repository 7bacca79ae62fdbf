# Built with the tests, so that they keep compiling, and run by hand on a quiet machine.
foreach(name IN ITEMS calls cancellation concurrent)
  add_executable(bench_${name} ${name}.cpp)
  ricci_compile_options(bench_${name})
  ricci_expose_folder(bench_${name} PRIVATE)
  target_link_libraries(bench_${name} PRIVATE ricci::ricci Boost::headers fmt::fmt Threads::Threads)
endforeach()
target_include_directories(bench_cancellation PRIVATE ${PROJECT_BINARY_DIR}/layers/ricci_test_main)  # For tests/support.
