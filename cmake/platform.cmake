# What other processors and systems need in order to give the results of x86-64 Linux.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  # For the builds among which src/base/vectors.c chooses. The tuning makes GCC load and store whole vectors;
  # stored in halves, they stall the next load.
  set(X86 ON)
  set(AVX2_OPTIONS -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=skylake)
  set(AVX512_OPTIONS ${AVX2_OPTIONS} -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mprefer-vector-width=512)
else()
  # A fused multiply-add rounds differently.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

if(WIN32)
  enable_language(RC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .dll.a) # one file, with no DLL beside it
  add_link_options(-Wl,--stack,8388608)
  link_directories(${CROSS_ROOT}/lib) # Zydis names Zycore without its path
  # GCC would check formats against Microsoft's printf, but _GNU_SOURCE selects MinGW's, which is C99's.
  add_compile_options(-Wno-format -Wno-format-nonliteral -Wno-format-security -Wno-format-y2k)
  add_compile_options(-Wno-float-conversion) # its isnan and isfinite set this off
endif()
