# The kernels leave their plain loops to the compiler's vectoriser, which -O2 holds back.
set(kernels ${CMAKE_CURRENT_LIST_DIR}/kernels)
set_source_files_properties(${kernels}/portable.c PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(${kernels}/avx2.c ${kernels}/avx512.c PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
