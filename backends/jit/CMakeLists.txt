if(NOT RICCI_JIT OR NOT LLVM_CONFIG)
  message(STATUS "No LLVM 19, or RICCI_JIT is off: the JIT module will not be built")
  return()
endif()

# LLVM's own CMake package wants a C compiler, and every library that any part of LLVM uses.
function(ricci_ask_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
ricci_ask_llvm(llvm_headers --includedir)
ricci_ask_llvm(llvm_libraries --libfiles --system-libs orcjit nativecodegen)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ricci_jit_module MODULE ${sources})
ricci_compile_options(ricci_jit_module)
ricci_expose_folder(ricci_jit_module PRIVATE)
target_include_directories(ricci_jit_module SYSTEM PRIVATE ${llvm_headers})
target_compile_definitions(ricci_jit_module PRIVATE RICCI_VERSION="${PROJECT_VERSION}")
target_compile_options(ricci_jit_module PRIVATE -O1)  # Its time is LLVM's.
target_compile_options(ricci_jit_module PRIVATE -fno-sanitize=all)  # Its headers must agree with its libraries.
target_link_libraries(ricci_jit_module PRIVATE ricci_algebra ${llvm_libraries})
set_target_properties(ricci_jit_module PROPERTIES OUTPUT_NAME ricci-jit)

# A private LLVM of one target loads quickly, and cannot clash with one that the host program has.
# module.cpp says why __cxa_atexit is wrapped.
target_link_options(ricci_jit_module PRIVATE
                    LINKER:--exclude-libs,ALL,--gc-sections,--as-needed,--no-undefined,--wrap=__cxa_atexit,--strip-all)
