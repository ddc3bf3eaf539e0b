# Compiles the Debian source packages in SOURCES into static libraries for Windows, and installs them.
cmake_minimum_required(VERSION 3.21)
project(windows_libraries LANGUAGES C)
include(ExternalProject)

# Debian's own MinGW package has zlib.
find_package(ZLIB REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)
include_directories(${generated})
add_compile_options(-w)

# For a library that is only a list of files. NAME is what pkg-config calls it; the patterns are in PACKAGE.
function(plain_library name package)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "" "FILES;HEADERS;EXCEPT")
  file(GLOB folder ${SOURCES}/${package}-*/)
  list(TRANSFORM its_FILES PREPEND ${folder}/)
  list(TRANSFORM its_HEADERS PREPEND ${folder}/)
  file(GLOB files ${its_FILES})
  file(GLOB headers ${its_HEADERS})
  if(its_EXCEPT)
    list(FILTER files EXCLUDE REGEX "/(${its_EXCEPT})\\.c$")
  endif()
  string(REGEX REPLACE "^lib" "" library ${name})
  add_library(${library} STATIC ${files})
  target_include_directories(${library} PRIVATE ${folder}/include)
  file(WRITE ${generated}/${name}.pc "Name: ${name}\nDescription: ${package}\nVersion: 0\n"
       "Cflags: -I${CROSS_ROOT}/include\nLibs: -L${CROSS_ROOT}/lib -l${library}\nRequires.private: zlib\n")
  install(TARGETS ${library} DESTINATION lib)
  install(FILES ${headers} DESTINATION include)
  install(FILES ${generated}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

# For a library that must examine the system, which its own CMake files do.
function(cmake_library package)
  file(GLOB folder ${SOURCES}/${package}-*/)
  ExternalProject_Add(${package} SOURCE_DIR ${folder} LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON
    LOG_OUTPUT_ON_FAILURE ON
    CMAKE_ARGS --toolchain ${CMAKE_TOOLCHAIN_FILE} -DCROSS_ROOT=${CROSS_ROOT} -DCMAKE_INSTALL_PREFIX=${CROSS_ROOT}
               -DCMAKE_BUILD_TYPE=MinSizeRel -DBUILD_SHARED_LIBS=OFF ${ARGN})
endfunction()

# Headers that the packages' own builds would make.
file(WRITE ${generated}/config.h "")
file(WRITE ${generated}/lua5.4-deb-multiarch.h "#define DEB_HOST_MULTIARCH \"\"\n")
file(GLOB png_settings ${SOURCES}/libpng1.6-*/scripts/pnglibconf.h.prebuilt)
configure_file(${png_settings} ${generated}/pnglibconf.h COPYONLY)
install(FILES ${generated}/lua5.4-deb-multiarch.h ${generated}/pnglibconf.h DESTINATION include)

plain_library(lua5.4 lua5.4 FILES src/*.c EXCEPT "lua|luac" HEADERS src/lua*.h src/lauxlib.h)
plain_library(libxxhash xxhash FILES xxhash.c HEADERS xxhash.h)
plain_library(libmd libmd FILES src/md5.c src/sha1.c src/sha2.c HEADERS include/*.h)
plain_library(libpng libpng1.6 FILES png*.c EXCEPT pngtest HEADERS png.h pngconf.h)
plain_library(libgif giflib FILES ?gif_lib.c gif_err.c gif_hash.c gifalloc.c openbsd-*.c HEADERS gif_lib.h)
plain_library(libzstd libzstd FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c HEADERS lib/zstd*.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

cmake_library(jansson -DJANSSON_WITHOUT_TESTS=ON -DJANSSON_EXAMPLES=OFF -DJANSSON_BUILD_DOCS=OFF)
cmake_library(libzip -DBUILD_TOOLS=OFF -DBUILD_REGRESS=OFF -DBUILD_EXAMPLES=OFF -DBUILD_DOC=OFF
              -DENABLE_WINDOWS_CRYPTO=OFF -DZLIB_LIBRARY=${ZLIB_LIBRARY})
cmake_library(zycore-c)
cmake_library(zydis -DZYAN_SYSTEM_ZYCORE=ON -DZYDIS_BUILD_EXAMPLES=OFF -DZYDIS_BUILD_TOOLS=OFF
              -DZYDIS_BUILD_DOXYGEN=OFF -DCMAKE_CXX_COMPILER_FORCED=ON) # it asks for C++, but has none
add_dependencies(zydis zycore-c)
cmake_library(cmocka -DWITH_EXAMPLES=OFF)

# The libraries end up inside frameshave.exe, so their licences go with it.
file(GLOB folders RELATIVE ${SOURCES} ${SOURCES}/*/debian)
list(FILTER folders EXCLUDE REGEX ^cmocka)
foreach(folder IN LISTS folders)
  get_filename_component(package ${folder} DIRECTORY)
  install(FILES ${SOURCES}/${folder}/copyright DESTINATION licenses RENAME ${package}.txt)
endforeach()
foreach(package libz-mingw-w64-dev mingw-w64-common)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION licenses RENAME ${package}.txt)
endforeach()
