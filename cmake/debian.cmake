# Run by CPack on the staged files: the places and forms that Debian wants.
if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  set(doc ${share}/doc/frameshave)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  # Copies, because the README links to the originals.
  file(COPY_FILE ${doc}/LICENSE ${doc}/copyright)
  file(COPY_FILE ${doc}/CHANGELOG.md ${doc}/changelog)
  file(GLOB pages ${share}/man/man1/*)
  execute_process(COMMAND gzip -9n ${pages} ${doc}/changelog COMMAND_ERROR_IS_FATAL ANY)
endif()
