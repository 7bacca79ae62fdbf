file(GLOB prelude_files CONFIGURE_DEPENDS prelude/*.ric)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prelude_files})
foreach(file IN LISTS prelude_files)
  file(READ ${file} text)
  string(APPEND prelude "${text}\n")
endforeach()
configure_file(prelude.hpp.in generated/prelude.hpp @ONLY)

ricci_add_layer(ricci_session)
target_include_directories(ricci_session PUBLIC include PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(ricci_session PRIVATE RICCI_VERSION="${PROJECT_VERSION}")
target_link_libraries(ricci_session PUBLIC ricci_eval ricci_parser ricci_cpu)

# What embedders and the program link: all the code, and only the public headers.
add_library(ricci INTERFACE)
add_library(ricci::ricci ALIAS ricci)
target_include_directories(ricci INTERFACE include ${PROJECT_SOURCE_DIR}/algebra/include)
target_compile_features(ricci INTERFACE cxx_std_20)
target_link_libraries(ricci INTERFACE $<LINK_ONLY:ricci_session>)
