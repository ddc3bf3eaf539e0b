# The yardstick of the benchmarks.
add_executable(libretro-bare EXCLUDE_FROM_ALL bench/libretro_bare.c)
target_link_libraries(libretro-bare PRIVATE frameshave_library)
