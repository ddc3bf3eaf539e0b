cmake_minimum_required(VERSION 3.21)
project(frameshave VERSION 0.1.0 LANGUAGES C)

option(FRAMESHAVE_TESTS "Build the tests" OFF)
option(FRAMESHAVE_STRICT "Treat warnings as errors" OFF)
option(FRAMESHAVE_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Asserts stay on: a broken invariant must not become a wrong route.
set(CMAKE_C_FLAGS_RELEASE "-O2")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wundef -Wwrite-strings -Wvla)
if(FRAMESHAVE_STRICT)
  add_compile_options(-Werror)
endif()
if(FRAMESHAVE_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/platform.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET lua5.4 jansson libzip libzstd libxxhash libmd libpng zlib)

# The library is all of src/ but the command line. A folder with a module.cmake adjusts
# LIBRARY_SOURCES and LIBRARY_LINKS there.
file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/src/cli/")
set(LIBRARY_LINKS PkgConfig::LIBRARIES Threads::Threads m)
include_directories(src ${CMAKE_BINARY_DIR}/generated)
file(GLOB_RECURSE MODULES CONFIGURE_DEPENDS src/*/module.cmake)
list(FILTER MODULES EXCLUDE REGEX "/src/cli/")
foreach(module IN LISTS MODULES)
  include(${module})
endforeach()
include(cmake/kernels.cmake)
include(cmake/shipped.cmake)
add_library(frameshave_library STATIC ${LIBRARY_SOURCES})
target_link_libraries(frameshave_library PUBLIC ${LIBRARY_LINKS})

include(src/cli/module.cmake)

# Programs and packages beside the main one. Those that users run add themselves to `programs`.
add_custom_target(programs DEPENDS frameshave)
file(GLOB TARGET_FILES CONFIGURE_DEPENDS cmake/targets/*.cmake)
foreach(target_file IN LISTS TARGET_FILES)
  include(${target_file})
endforeach()

if(FRAMESHAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
