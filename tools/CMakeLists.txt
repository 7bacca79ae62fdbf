add_executable(function_reference function_reference.cpp)
ricci_compile_options(function_reference)
target_compile_options(function_reference PRIVATE -O0)
target_link_libraries(function_reference PRIVATE ricci_session)

add_test(NAME function_reference_is_current
         COMMAND sh -c "\"$0\" session/prelude | diff docs/functions.md - || { echo run ./dev docs; exit 1; }"
                 $<TARGET_FILE:function_reference>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
