# The toolchain of `make test-arm`: 64-bit ARM Linux, with Debian's arm64 libraries unpacked in CROSS_ROOT.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CROSS_ROOT}/run)
set(CMAKE_SYSROOT ${CROSS_ROOT})

include(${CMAKE_CURRENT_LIST_DIR}/search.cmake)
set(ENV{PKG_CONFIG_LIBDIR} ${CROSS_ROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CROSS_ROOT})
