# Each file NAME.c in commands/ defines `const Command NAME_commands[]`.
file(GLOB command_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/commands/*.c)
set(COMMAND_TABLES "")
foreach(file IN LISTS command_files)
  get_filename_component(name ${file} NAME_WE)
  string(APPEND COMMAND_TABLES "COMMAND_TABLE(${name}_commands)\n")
endforeach()
file(CONFIGURE OUTPUT generated/command_tables.inc CONTENT "@COMMAND_TABLES@" @ONLY)

file(GLOB cli_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(FILTER cli_files EXCLUDE REGEX "/main\\.c$")
add_library(frameshave_cli STATIC ${cli_files} ${command_files})
target_compile_definitions(frameshave_cli PRIVATE FRAMESHAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(frameshave_cli PUBLIC frameshave_library)

add_executable(frameshave ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(frameshave PRIVATE frameshave_cli)
