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
  add_test(NAME ${name} COMMAND ${name} --report_level=short)
endfunction()

ricci_add_tests(core_tests FOLDERS algebra expr parser backends/cpu LIBRARIES ricci_session)
ricci_add_tests(language_tests FOLDERS eval session LIBRARIES ricci_session)
ricci_add_tests(program_tests FOLDERS repl)
target_compile_definitions(program_tests PRIVATE RICCI_PROGRAM="$<TARGET_FILE:ricci_program>"
                                                 RICCI_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
add_dependencies(program_tests ricci_program)

# The reference algebra, and the checks that hold any device's algebra to it.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(ricci_test_support STATIC ${support_sources})
ricci_compile_options(ricci_test_support)
ricci_expose_folder(ricci_test_support PUBLIC)
target_compile_options(ricci_test_support PRIVATE -O1)
target_link_libraries(ricci_test_support PUBLIC ricci_session Boost::unit_test_framework)
target_link_libraries(core_tests PRIVATE ricci_test_support)
target_link_libraries(language_tests PRIVATE ricci_test_support)
