# The agent is a library of its own, which the launcher embeds.
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/machine/native/agent/")
if(NOT X86 OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/machine/native/(program|debug_variables|stubs|launch)\\.c$")
  return()
endif()
set(NATIVE_PROGRAMS ON)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/machine/native/unsupported\\.c$")
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libelf libdw)
list(APPEND LIBRARY_LINKS PkgConfig::ELFUTILS)

file(GLOB agent_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/agent/*.c)
add_library(native_agent MODULE ${agent_sources} src/machine/worker_process.c src/base/batch.c src/base/error.c
            src/base/memory.c src/base/posix/sidecar.c src/base/posix/system.c)
# It changes the stack canary, and lives in a program that has no sanitizer.
target_compile_options(native_agent PRIVATE -fvisibility=hidden -ffunction-sections -fno-stack-protector
                       -fcf-protection=none -fno-sanitize=all)
target_link_options(native_agent PRIVATE -fno-sanitize=all LINKER:--gc-sections,-z,now,-z,defs)
target_link_libraries(native_agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set(agent_path ${CMAKE_BINARY_DIR}/libnative_agent.so)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/launch.c PROPERTIES
  COMPILE_DEFINITIONS "AGENT_PATH=\"${agent_path}\"" OBJECT_DEPENDS ${agent_path})
cmake_language(DEFER CALL add_dependencies frameshave_library native_agent)
