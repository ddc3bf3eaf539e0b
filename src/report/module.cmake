# giflib has no pkg-config file on Debian 12.
find_package(GIF 5 REQUIRED)
list(APPEND LIBRARY_LINKS GIF::GIF)
