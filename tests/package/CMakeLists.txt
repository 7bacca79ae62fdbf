# Ricci as its users get it. Each script takes the checkout and a folder to work in.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
foreach(script IN ITEMS install examples headers exports deb subproject)
  add_test(NAME package_${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_SOURCE_DIR} ${work})
  set_tests_properties(package_${script} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER};VERSION=${PROJECT_VERSION}")
endforeach()

add_executable(service_tests service_test.cpp)
ricci_compile_options(service_tests)
target_compile_options(service_tests PRIVATE -O0)
target_compile_definitions(service_tests PRIVATE RICCI_PROGRAM="${work}/examples/formula_service")
target_link_libraries(service_tests PRIVATE ricci_test_main Threads::Threads)
add_test(NAME package_service COMMAND service_tests --report_level=short)

set_tests_properties(package_install PROPERTIES FIXTURES_SETUP prefix)
set_tests_properties(package_examples package_headers package_exports PROPERTIES FIXTURES_REQUIRED prefix)
set_tests_properties(package_examples PROPERTIES FIXTURES_SETUP examples)
set_tests_properties(package_service PROPERTIES FIXTURES_REQUIRED examples TIMEOUT 300)
set_tests_properties(package_install package_deb PROPERTIES RESOURCE_LOCK install_manifest)

# Never built here: it gives clang-tidy the commands for the examples.
file(GLOB example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/embed/*.cpp)
add_library(ricci_examples OBJECT EXCLUDE_FROM_ALL ${example_sources})
ricci_compile_options(ricci_examples)
target_link_libraries(ricci_examples PRIVATE ricci::ricci Boost::headers)
