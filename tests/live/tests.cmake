# A process to read. It is built plain, because a sanitizer maps terabytes.
add_executable(live_guest live/guest/guest.c)
target_compile_options(live_guest PRIVATE -fno-sanitize=all)
target_link_options(live_guest PRIVATE -fno-sanitize=all)
add_dependencies(live_shared live_guest)
