// What the parts of the routine writer share.
#pragma once

#include "workbench/pack/emitter.h"
#include "workbench/pack/map.h"

enum { PAGE = 256, TILE_LIMIT = 1 << 16 };

typedef struct {
    Emitter emitter;
    const TileMap *map;
    MapShape shape;
    PackScheme scheme;
    uint32_t level_bytes;   // of one level's tile bits
    uint32_t section_bytes; // of one level's section bits
    uint32_t *values;       // room for the longest table
    uint32_t point_cycles;
    uint32_t locate_cycles;
} RoutineWriter;

#define WRITE(...) emitter_write(&writer->emitter, __VA_ARGS__)

// The tables of these calls are made from the first `count` of writer->values.
void writer_fill_steps(RoutineWriter *writer, size_t count, uint32_t first, uint32_t step);
void writer_table(RoutineWriter *writer, const char *name, const char *suffix, size_t count, uint32_t shift);
// Adds an entry of the table to chests_bit. The values must rise.
void writer_add_entry(RoutineWriter *writer, const char *name, char index, size_t count);
// Points chests_pointer at `table` plus the entry X of the table `offsets`.
void writer_point_into(RoutineWriter *writer, const char *table, const char *offsets, size_t count);

void writer_set_bit(RoutineWriter *writer);

// Rebuilds the tile bits of level A: every chest in a marked section counts as looted. The other schemes
// get no code.
void section_write_enter(RoutineWriter *writer);
// Marks a section. It takes the row, the column and the level from the stack.
void section_write_mark(RoutineWriter *writer);
