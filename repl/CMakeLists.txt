find_package(CLI11 2.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ricci_program ${sources})
set_target_properties(ricci_program PROPERTIES OUTPUT_NAME ricci)
ricci_compile_options(ricci_program)
ricci_expose_folder(ricci_program PRIVATE)
target_link_libraries(ricci_program PRIVATE ricci::ricci CLI11::CLI11 fmt::fmt Threads::Threads)
