ricci_add_layer(ricci_cpu)
target_link_libraries(ricci_cpu PUBLIC ricci_algebra PRIVATE TBB::tbb PkgConfig::Sleef)
target_include_directories(ricci_cpu SYSTEM PRIVATE ${Highway_INCLUDE_DIRS})

# OpenBLAS is opened at the first product, since loading it takes longer than most short programs do.
# The search path names the pthread build: Debian's serial one is wrong when called from several threads.
target_include_directories(ricci_cpu SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_options(ricci_cpu INTERFACE "LINKER:-rpath,${OpenBLAS_LIBDIR}")
set_source_files_properties(openblas.cpp PROPERTIES COMPILE_DEFINITIONS RICCI_OPENBLAS_FOLDER="${OpenBLAS_LIBDIR}")

# So is LAPACKE, at the first factorisation.
find_path(LAPACKE_INCLUDE_DIR lapacke.h HINTS ${OpenBLAS_INCLUDE_DIRS} REQUIRED)
target_include_directories(ricci_cpu SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})

# Neither errno nor the floating-point flags are read, and keeping them would stop loops from vectorising.
# Each loop is vectorised at one width only, which halves the time to compile them.
set_source_files_properties(loops.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0>")
set_source_files_properties(tile_access.cpp PROPERTIES COMPILE_OPTIONS -O3)

# A product fuses its multiplications and additions, as BLAS does.
set_source_files_properties(correlate.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")

if(RICCI_FUZZERS)  # Which way a kernel's inner loops go tells a fuzzer nothing, and counting it is slow.
  target_compile_options(ricci_cpu PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
