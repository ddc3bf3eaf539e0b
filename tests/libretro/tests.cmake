# A core of our own that misbehaves to order, and a library that is no core at all.
add_library(mock_libretro MODULE libretro/mock/core.c libretro/mock/front_end.c)
add_library(not_a_core MODULE libretro/mock/front_end.c)
set_target_properties(mock_libretro not_a_core PROPERTIES PREFIX "")
if(TARGET libretro_shared)
  add_dependencies(libretro_shared mock_libretro not_a_core)
endif()
