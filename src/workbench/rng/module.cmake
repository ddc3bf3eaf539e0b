# The sieve leaves its plain loops to the compiler's vectoriser, which -O2 holds back.
set(sieve ${CMAKE_CURRENT_LIST_DIR}/sieve)
set_source_files_properties(${sieve}_portable.c PROPERTIES COMPILE_OPTIONS -O3)
if(X86)
  set_source_files_properties(${sieve}_avx2.c PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;${AVX2_OPTIONS}")
  set_source_files_properties(${sieve}_avx512.c PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;${AVX512_OPTIONS}")
else()
  list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/rng/sieve_avx")
endif()
