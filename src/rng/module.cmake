# The sieve leaves its plain loops to the compiler's vectoriser, which -O2 holds back.
set(sieve_avx2 ${CMAKE_CURRENT_LIST_DIR}/sieve_avx2.c)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/sieve_portable.c PROPERTIES COMPILE_OPTIONS -O3)
if(X86)
  set_source_files_properties(${sieve_avx2} PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;-mavx2")
else()
  list(REMOVE_ITEM LIBRARY_SOURCES ${sieve_avx2})
endif()
