# The CPU is one source file, compiled for each lane width, and once more for one lane with an observer.
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/nes/wide/engine\\.c$")
set(ENGINES engine_1 engine_16 engine_32 engine_64 engine_1_observed)
foreach(engine IN LISTS ENGINES)
  string(REGEX MATCH "[0-9]+" lanes ${engine})
  add_library(${engine} OBJECT ${CMAKE_CURRENT_LIST_DIR}/wide/engine.c)
  target_compile_definitions(${engine} PRIVATE LANES=${lanes} ENGINE=${engine}
                             OBSERVED=$<STREQUAL:${engine},engine_1_observed>)
  if(lanes GREATER_EQUAL 32 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # The tuning makes GCC copy whole vectors; copied in halves, they stall the next load.
    target_compile_options(${engine} PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=skylake)
  endif()
  if(FRAMESHAVE_SANITIZE)
    target_compile_definitions(${engine} PRIVATE SANITIZED)
    target_compile_options(${engine} PRIVATE -O1 -fno-sanitize-address-use-after-scope)
  endif()
  list(APPEND LIBRARY_SOURCES $<TARGET_OBJECTS:${engine}>)
endforeach()

# The chips are small functions that call each other across files. As one unit they can be inlined.
set(chips lane ppu screen line_counter apu dmc last_instruction interrupts ports)
list(TRANSFORM chips PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
list(TRANSFORM chips APPEND .c)
list(REMOVE_ITEM LIBRARY_SOURCES ${chips})
add_library(chips OBJECT ${chips})
set_target_properties(chips PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(chips PRIVATE $<$<CONFIG:Release>:-O3>)
list(APPEND LIBRARY_SOURCES $<TARGET_OBJECTS:chips>)
# Never built: it lists them one by one in the compile database, for clang-tidy.
add_library(chips_apart OBJECT EXCLUDE_FROM_ALL ${chips})
