# Without libFuzzer, each target is a test that runs its samples: the seeds, and what fuzzing has found.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source IN LISTS fuzz_sources)
  string(REGEX REPLACE ".*/fuzz_(.*)\\.c" "\\1" name ${source})
  add_executable(samples_${name} ${source} fuzz/samples.c)
  target_link_libraries(samples_${name} PRIVATE frameshave_library)
  add_test(NAME samples_${name} COMMAND samples_${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/samples/${name})
endforeach()
