// What each way of remembering looted chests costs in RAM, and which to take.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PACK_SIDE_LIMIT = 4096, PACK_TILE_LIMIT = 1 << 24 };

// Tiles count row by row and level by level; so do sections. Those at the right and bottom may be partial.
typedef struct {
    uint32_t levels;
    uint32_t width;
    uint32_t height;
    uint32_t section; // the side of one
} MapShape;

typedef enum {
    SCHEME_TILE,    // a bit for every tile
    SCHEME_SECTION, // a bit for each tile of the current level, and one for each section of every level
    SCHEME_RANK,    // a bit for each chest, in tile order
    SCHEME_COUNT,
} PackScheme;

extern const char *const scheme_names[SCHEME_COUNT];

typedef struct {
    uint64_t bytes[SCHEME_COUNT];
    bool fits[SCHEME_COUNT];
    uint64_t max_exact_chests;
    PackScheme recommended; // SCHEME_COUNT if none fits
} PackPlan;

static inline uint64_t pack_divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline uint32_t shape_level_tiles(MapShape shape) {
    return shape.width * shape.height;
}

static inline uint64_t shape_tiles(MapShape shape) {
    return (uint64_t)shape.levels * shape_level_tiles(shape);
}

typedef struct {
    uint32_t level;
    uint32_t x;
    uint32_t y;
} TilePlace;

static inline TilePlace shape_place(MapShape shape, uint32_t tile) {
    return (TilePlace){tile / shape_level_tiles(shape), tile % shape.width,
                       tile / shape.width % shape.height};
}

// Within its level.
static inline uint32_t shape_section_at(MapShape shape, uint32_t x, uint32_t y) {
    return y / shape.section * (uint32_t)pack_divide_up(shape.width, shape.section) + x / shape.section;
}

static inline uint32_t shape_level_sections(MapShape shape) {
    return shape_section_at(shape, shape.width - 1, shape.height - 1) + 1;
}

uint64_t pack_bytes(MapShape shape, uint64_t chests, PackScheme scheme);
PackPlan pack_plan(MapShape shape, uint64_t chests, uint64_t budget);
