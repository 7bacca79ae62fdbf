ricci_add_layer(ricci_parser)
target_link_libraries(ricci_parser PUBLIC ricci_expr PRIVATE Boost::headers Threads::Threads)
