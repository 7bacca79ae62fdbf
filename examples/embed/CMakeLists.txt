cmake_minimum_required(VERSION 3.25)
project(ricci_examples LANGUAGES CXX)

find_package(ricci 0.1 REQUIRED)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE ricci::ricci)

add_executable(own_algebra own_algebra.cpp)
target_link_libraries(own_algebra PRIVATE ricci::ricci)

# Only <ricci/async.hpp> needs Boost, and only its headers.
find_package(Boost 1.81 CONFIG)
if(Boost_FOUND)
  find_package(Threads REQUIRED)
  add_executable(formula_service formula_service.cpp protocol.cpp)
  target_link_libraries(formula_service PRIVATE ricci::ricci Boost::headers Threads::Threads)
endif()
