add_subdirectory(cpu)
add_subdirectory(intervals)
add_subdirectory(jit)
add_subdirectory(cuda)
