# Each device/NAME.cuh becomes the string NAME_source.
file(GLOB device_files CONFIGURE_DEPENDS device/*.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device_files})
foreach(file IN LISTS device_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND definitions "inline constexpr std::string_view ${name}_source = R\"source(${text})source\";\n")
endforeach()
configure_file(device_source.hpp.in generated/device_source.hpp @ONLY)

# All but nvidia/ builds without the toolkit, so that the tests hold it to the reference on any machine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/module\\.cpp$")
add_library(ricci_cuda STATIC EXCLUDE_FROM_ALL ${sources})
ricci_compile_options(ricci_cuda)
ricci_expose_folder(ricci_cuda PUBLIC)
target_include_directories(ricci_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(ricci_cuda PUBLIC ricci_algebra)

if(NOT CUDAToolkit_FOUND)
  message(STATUS "No CUDA Toolkit: the CUDA module will not be built")
  return()
endif()

# Only the toolkit's headers are needed to build. Its libraries, like the driver, are opened on first need.
file(GLOB sources CONFIGURE_DEPENDS nvidia/*.cpp)
add_library(ricci_nvidia STATIC ${sources})
ricci_compile_options(ricci_nvidia)
target_include_directories(ricci_nvidia SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(ricci_nvidia PRIVATE RICCI_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}")
target_link_libraries(ricci_nvidia PUBLIC ricci_cuda)

add_library(ricci_cuda_module MODULE module.cpp)
ricci_compile_options(ricci_cuda_module)
target_compile_definitions(ricci_cuda_module PRIVATE RICCI_VERSION="${PROJECT_VERSION}")
target_link_libraries(ricci_cuda_module PRIVATE ricci_nvidia)
set_target_properties(ricci_cuda_module PROPERTIES OUTPUT_NAME ricci-cuda BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}")
