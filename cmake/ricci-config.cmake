include("${CMAKE_CURRENT_LIST_DIR}/ricci-targets.cmake")
