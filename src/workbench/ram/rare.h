// The bytes that change only a few times in a movie, such as the lives, the level or the game's mode.
#pragma once

#include "workbench/ram/ram_search.h"

enum { RARE_CHANGES_LIMIT = 100 };

typedef struct {
    uint32_t frame;
    uint8_t value;
} RareChange;

typedef struct {
    uint32_t address;
    uint8_t first_value;
    uint32_t count;
    RareChange *changes;
} RareByte;

typedef struct {
    // Changes count after this frame. With SIZE_MAX it is the first that reads the pads, by when the game has
    // cleared its memory.
    size_t first_frame;
    size_t last_frame;
    uint32_t most_changes;

    RareByte *bytes; // those with the fewest changes first, then by the frame of the first
    size_t count;
    RareChange *changes;
} RareBytes;

// Set the first three fields. Of the query, only the region counts. Free the result either way.
bool rare_bytes_find(RareBytes *rare, Machine *machine, const Movie *movie, const RamQuery *query,
                     Error *error);
void rare_bytes_free(RareBytes *rare);
