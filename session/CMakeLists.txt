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

# g++ 12 takes Asio's recycling of coroutine frames, once it is inlined, for a mismatched delete.
target_compile_options(ricci_session PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

# Little of it runs, so optimising it would only slow the build.
set_source_files_properties(io/boost_json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The library has two forms. Each gives all the code, and only the public headers.
add_library(ricci_static INTERFACE)
target_link_libraries(ricci_static INTERFACE $<LINK_ONLY:ricci_session>)
if(NOT PROJECT_IS_TOP_LEVEL)
  # The embedder's programs do not stand beside the modules' folder.
  target_link_options(ricci_static INTERFACE "LINKER:-rpath,${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
endif()

# These two layers define the public interface, so all their objects go in. The rest come as they are needed.
add_library(ricci_shared SHARED $<TARGET_OBJECTS:ricci_session> $<TARGET_OBJECTS:ricci_algebra>)
target_link_libraries(ricci_shared PRIVATE ricci_session)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(ricci_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(ricci_shared PROPERTIES OUTPUT_NAME ricci EXPORT_NAME ricci LINKER_LANGUAGE CXX
                      LINK_DEPENDS ${exports} BUILD_RPATH "\$ORIGIN" VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

foreach(form IN ITEMS ricci_static ricci_shared)
  target_include_directories(${form} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/algebra/include>)
  target_compile_features(${form} INTERFACE cxx_std_20)
  foreach(module IN ITEMS ricci_interval_module ricci_jit_module ricci_cuda_module)
    if(TARGET ${module})
      add_dependencies(${form} ${module})
    endif()
  endforeach()
endforeach()

# A project that builds Ricci inside itself gets programs that need no libricci.so, unless it asks otherwise.
if(PROJECT_IS_TOP_LEVEL OR BUILD_SHARED_LIBS)
  set(form ricci_shared)
else()
  set(form ricci_static)
  if(NOT RICCI_INSTALL)
    set_target_properties(ricci_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()
add_library(ricci ALIAS ${form})
add_library(ricci::ricci ALIAS ${form})
