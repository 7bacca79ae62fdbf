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

# libzip and libpng are opened on first need, by the sonames of the versions that these headers describe.
foreach(library IN ITEMS Zip Png)
  list(GET ${library}_LINK_LIBRARIES 0 link)
  file(REAL_PATH ${link} file)
  string(REGEX MATCH "lib[^/]*\\.so\\.[0-9]+" soname_of_${library} ${file})
  target_include_directories(ricci_session SYSTEM PRIVATE ${${library}_INCLUDE_DIRS})
endforeach()
set_source_files_properties(io/zip.cpp PROPERTIES COMPILE_DEFINITIONS RICCI_LIBZIP="${soname_of_Zip}")
set_source_files_properties(io/png.cpp PROPERTIES COMPILE_DEFINITIONS RICCI_LIBPNG="${soname_of_Png}")

# Little of it runs, so optimising it would only slow the build.
set_source_files_properties(io/boost_json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# What embedders and the program link: all the code, and only the public headers.
add_library(ricci INTERFACE)
add_library(ricci::ricci ALIAS ricci)
target_include_directories(ricci INTERFACE include ${PROJECT_SOURCE_DIR}/algebra/include)
target_compile_features(ricci INTERFACE cxx_std_20)
target_link_libraries(ricci INTERFACE $<LINK_ONLY:ricci_session>)
if(TARGET ricci_cuda_module)
  add_dependencies(ricci ricci_cuda_module)
  if(NOT PROJECT_IS_TOP_LEVEL)  # The embedder's programs do not stand beside the module's folder.
    target_link_options(ricci INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:ricci_cuda_module>")
  endif()
endif()
