# In a folder named kernels, portable.c, avx2.c and avx512.c each compile the same loops for one instruction set.
# base/vectors.h chooses among them at run time.
foreach(set AVX2 AVX512)
  string(TOLOWER "/kernels/${set}\\.c$" pattern)
  set(builds ${LIBRARY_SOURCES})
  list(FILTER builds INCLUDE REGEX ${pattern})
  if(X86)
    set_property(SOURCE ${builds} APPEND PROPERTY COMPILE_OPTIONS ${${set}_OPTIONS})
  else()
    list(REMOVE_ITEM LIBRARY_SOURCES ${builds})
  endif()
endforeach()
