// Dungeon maps in every format, and all that is written from one.
#include "fuzz.h"
#include "workbench/pack/drawing.h"
#include "workbench/pack/routines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (MapFormat format = 0; format < MAP_FORMAT_COUNT; format++) {
        const uint32_t side = format >= MAP_NIBBLES ? 1 + (uint32_t)size % 3 : 0;
        const MapOptions options = {format, {0, side, side, 1 + (uint32_t)size % 5}, {"5"}, 1};
        Error error;
        TileMap map;
        Buffer drawing = {0};
        PackRoutines routines = {0};
        if (map_parse(&map, &options, data, size, &error)) {
            assert(map.tiles.size == shape_tiles(map.shape) && map.losable <= map.chests);
            drawing_write_text(&map, &drawing);
            routines_write(&routines, &map, (PackScheme)(map.chests % SCHEME_COUNT), &error);
        }
        buffer_free(&routines.source);
        buffer_free(&drawing);
        map_free(&map);
    }
    return 0;
}
