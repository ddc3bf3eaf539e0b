// The tables and 6502 routines that keep a map's chests under one scheme, as source for ca65.
#pragma once

#include "workbench/pack/map.h"

enum { ROUTINES_SCRATCH_BYTES = 4 };

typedef enum { ROUTINE_RESET, ROUTINE_ENTER, ROUTINE_TEST, ROUTINE_LOOT, ROUTINE_COUNT } PackRoutine;

extern const char *const routine_names[ROUTINE_COUNT];

typedef struct {
    Buffer source;
    uint32_t ram_bytes;
    uint32_t code_bytes;
    uint32_t table_bytes;
    uint32_t worst_cycles[ROUTINE_COUNT]; // from the first instruction to the end of the return
} PackRoutines;

// The caller frees `source` whether or not this succeeds.
bool routines_write(PackRoutines *routines, const TileMap *map, PackScheme scheme, Error *error);
