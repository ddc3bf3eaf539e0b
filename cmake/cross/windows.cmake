# The toolchain of `make windows`: MinGW-w64, with the libraries that windows-libraries/ puts in CROSS_ROOT.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CROSS_ROOT}/run)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)
# Win64 aligns the stack to 16 bytes only, yet GCC spills AVX vectors to it with aligned moves (GCC bug 54412).
set(CMAKE_C_FLAGS_INIT -Wa,-muse-unaligned-vector-move)

set(CMAKE_FIND_ROOT_PATH ${CROSS_ROOT} /usr/x86_64-w64-mingw32)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${CROSS_ROOT}/include)
set(ZLIB_USE_STATIC_LIBS ON)
include(${CMAKE_CURRENT_LIST_DIR}/search.cmake)
set(ENV{PKG_CONFIG_LIBDIR} ${CROSS_ROOT}/lib/pkgconfig:/usr/x86_64-w64-mingw32/lib/pkgconfig)
