ricci_add_layer(ricci_algebra)
target_include_directories(ricci_algebra PUBLIC include)
target_include_directories(ricci_algebra SYSTEM PUBLIC ${Random123_INCLUDE_DIR})
target_link_libraries(ricci_algebra PUBLIC Boost::headers fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
