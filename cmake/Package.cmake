set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Ricci's maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The ricci program, and the C++ library with its headers and CMake package.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libboost1.81-dev | libboost-dev (>= 1.81)")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

# dpkg-shlibdeps sees only what is linked. These are opened on first need.
find_library(LAPACKE_LIBRARY lapacke)
list(GET Zip_LINK_LIBRARIES 0 zip)
list(GET Png_LINK_LIBRARIES 0 png)
set(CPACK_RICCI_OPENED_LIBRARIES ${OpenBLAS_LIBDIR}/libopenblas.so.0 ${LAPACKE_LIBRARY} ${zip} ${png})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)

include(CPack)
