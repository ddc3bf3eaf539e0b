// A dungeon's tiles, read from text, CSV or two tiles a byte.
#pragma once

#include "base/buffer.h"
#include "workbench/pack/plan.h"

enum { MAP_FILE_LIMIT = 64 << 20, MAP_CHEST_KINDS = 16 };

// Any other tile is the character that draws it.
enum { TILE_CHEST = '$', TILE_LOSABLE = '!' };

typedef enum { MAP_TEXT, MAP_CSV, MAP_NIBBLES, MAP_NIBBLES_LOW_FIRST, MAP_FORMAT_COUNT } MapFormat;

extern const char *const map_format_names[MAP_FORMAT_COUNT];

typedef struct {
    MapFormat format;
    MapShape shape;                      // 0 where the file is to tell; the section's side is needed
    const char *chests[MAP_CHEST_KINDS]; // the tiles that are chests, as the file writes them
    size_t chest_kinds;
} MapOptions;

typedef struct {
    MapShape shape;
    Buffer tiles;
    uint32_t chests;
    // Chests that share a section. Loot one, leave the level, and the section scheme takes the others away.
    uint32_t losable;
    uint32_t worst_loss; // by looting one chest
} TileMap;

static inline bool map_has_chest(const TileMap *map, size_t tile) {
    return map->tiles.data[tile] == TILE_CHEST || map->tiles.data[tile] == TILE_LOSABLE;
}

MapFormat map_format_of_path(const char *path);
// The caller frees the map whether or not these succeed.
bool map_parse(TileMap *map, const MapOptions *options, const uint8_t *bytes, size_t size, Error *error);
bool map_load(TileMap *map, const MapOptions *options, const char *path, Error *error);
void map_free(TileMap *map);
