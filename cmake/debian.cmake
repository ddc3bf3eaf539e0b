# Run by CPack on the staged files: the places and forms that Debian wants.
if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(COPY_FILE ${share}/doc/frameshave/LICENSE ${share}/doc/frameshave/copyright)
  execute_process(COMMAND gzip -9n ${share}/man/man1/frameshave.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
