# Without errno and traps, division and square roots go into vectors. Without fused multiplies, they round
# alike on every processor.
set(expr_options -fno-math-errno -fno-trapping-math -ffinite-math-only -fno-signed-zeros -ffp-contract=off)
file(GLOB_RECURSE expr_sources CONFIGURE_DEPENDS src/expr/*.c)
set_source_files_properties(${expr_sources} PROPERTIES COMPILE_OPTIONS "${expr_options}")
