cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(ricci GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}" OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(ricci)

add_subdirectory(${ricci_SOURCE_DIR}/examples/embed examples)
