# What is installed, and the package made of it: a .deb, or a .zip for Windows.
include(GNUInstallDirs)

if(WIN32)
  set(CMAKE_INSTALL_BINDIR .)
  set(CMAKE_INSTALL_DOCDIR .)
  set(games_folder .)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME windows)
  install(DIRECTORY ${CROSS_ROOT}/licenses DESTINATION .)
else()
  set(games_folder ${CMAKE_INSTALL_DATADIR}/frameshave)
  set(CPACK_GENERATOR DEB)
  # The manual links to ../games.
  file(CREATE_LINK ../../frameshave/games ${CMAKE_BINARY_DIR}/games-link SYMBOLIC)
  install(FILES ${CMAKE_BINARY_DIR}/games-link DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME games)
endif()

install(TARGETS frameshave)
install(DIRECTORY games DESTINATION ${games_folder} PATTERN *.sh
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
file(GLOB pages CONFIGURE_DEPENDS *.md)
install(FILES ${pages} LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(TARGET frameshave-mpi)
  install(TARGETS frameshave-mpi)
  add_dependencies(programs frameshave-mpi)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin) # the library alone cannot start even one rank
endif()

if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB describe_sources CONFIGURE_DEPENDS src/cli/describe/*.c)
  add_executable(describe ${describe_sources})
  target_compile_definitions(describe PRIVATE FRAMESHAVE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(describe PRIVATE frameshave_cli)
  add_custom_command(OUTPUT frameshave.1 frameshave.bash _frameshave DEPENDS describe
    COMMAND describe man > frameshave.1 COMMAND describe bash > frameshave.bash COMMAND describe zsh > _frameshave)
  add_custom_target(descriptions ALL DEPENDS frameshave.1 frameshave.bash _frameshave)
  add_dependencies(programs descriptions)

  install(FILES ${CMAKE_BINARY_DIR}/frameshave.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  if(TARGET frameshave-mpi)
    file(CONFIGURE OUTPUT frameshave-mpi.1 CONTENT ".so man1/frameshave.1\n")
    install(FILES ${CMAKE_BINARY_DIR}/frameshave-mpi.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
  install(FILES ${CMAKE_BINARY_DIR}/frameshave.bash RENAME frameshave
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${CMAKE_BINARY_DIR}/_frameshave DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

set(CPACK_PACKAGE_CONTACT "The frameshave authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "route search and workbench for tool-assisted speedruns")
set(CPACK_PACKAGE_DESCRIPTION "Finds the fastest inputs for a game by running its code on many states at once,
and writes them as a movie. Also searches RAM, disassembles, patches, and works
out passwords and random number generators.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils) # `games` would mean /usr/games
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cc65, nasm")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fceux, libretro-core")
include(CPack)
