find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED libhwy)
pkg_check_modules(Sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(OpenBLAS REQUIRED openblas)
pkg_check_modules(Zip REQUIRED libzip>=1.6)
pkg_check_modules(Png REQUIRED libpng>=1.6)
find_path(Random123_INCLUDE_DIR Random123/threefry.h REQUIRED)

# 12.1 raised the limit on a kernel's arguments from 4 KiB, which a kernel of high rank can pass.
find_package(CUDAToolkit 12.1 QUIET)
