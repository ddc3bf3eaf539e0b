#include "workbench/pack/drawing.h"

#include <math.h>

#include "base/memory.h"

enum { TEXT_COLUMNS = 100, TEXT_GAP = 4, NARROWEST_LEVEL = 14 };
enum { SMALLEST_TILE = 2, LARGEST_TILE = 12, PIXEL_LIMIT = 1 << 26 };
enum {
    PAPER = 0xFFFFFF,
    FLOOR = 0xECECEC,
    WALL = 0xA0A4AC,
    RULE = 0x404448,
    SAFE = 0x1F6FD0,
    LOSABLE = 0xE0401C
};

static void write_row(const TileMap *map, uint32_t level, uint32_t y, Buffer *text) {
    const MapShape shape = map->shape;
    const uint8_t *tiles = map->tiles.data + ((size_t)level * shape.height + y) * shape.width;
    for (uint32_t x = 0; x < shape.width; x += shape.section) {
        buffer_append_text(text, x > 0 ? " " : "");
        buffer_append(text, tiles + x, MIN(shape.section, shape.width - x));
    }
}

void drawing_write_text(const TileMap *map, Buffer *text) {
    const MapShape shape = map->shape;
    const uint32_t width = shape.width + (shape.width - 1) / shape.section;
    const uint32_t pitch = MAX(width + TEXT_GAP, NARROWEST_LEVEL);
    const uint32_t across = MAX(TEXT_COLUMNS / pitch, 1);
    for (uint32_t first = 0; first < shape.levels; first += across) {
        const uint32_t last = MIN(first + across, shape.levels) - 1;
        buffer_append_byte(text, '\n');
        for (uint32_t level = first; level <= last; level++) {
            buffer_format(text, "level %-*u", level < last ? (int)pitch - 6 : 0, level);
        }
        for (uint32_t y = 0; y < shape.height; y++) {
            buffer_append_text(text, y > 0 && y % shape.section == 0 ? "\n\n" : "\n");
            for (uint32_t level = first; level <= last; level++) {
                write_row(map, level, y, text);
                buffer_format(text, "%*s", level < last ? (int)(pitch - width) : 0, "");
            }
        }
        buffer_append_byte(text, '\n');
    }
}

// `x` and `y` count pixels from the level's corner.
static uint32_t colour_at(const TileMap *map, uint32_t level, uint32_t x, uint32_t y, uint32_t scale) {
    const MapShape shape = map->shape;
    const uint32_t right = shape.width * scale;
    const uint32_t bottom = shape.height * scale;
    if (level >= shape.levels || x > right || y > bottom) {
        return PAPER;
    }
    if (x % (shape.section * scale) == 0 || y % (shape.section * scale) == 0 || x == right || y == bottom) {
        return RULE;
    }
    const uint8_t tile =
        map->tiles.data[((size_t)level * shape.height + y / scale) * shape.width + x / scale];
    if (x % scale == 0 || y % scale == 0) {
        return PAPER;
    }
    return tile == TILE_LOSABLE ? LOSABLE : tile == TILE_CHEST ? SAFE : tile == '.' ? FLOOR : WALL;
}

uint32_t *drawing_paint(const TileMap *map, Picture *picture, Error *error) {
    const MapShape shape = map->shape;
    const uint32_t across = (uint32_t)ceil(sqrt(shape.levels));
    const uint64_t columns = (uint64_t)across * (shape.width + 1);
    const uint64_t rows = pack_divide_up(shape.levels, across) * (shape.height + 1);
    const uint32_t scale = (uint32_t)MIN(sqrt((double)PIXEL_LIMIT / (double)(columns * rows)), LARGEST_TILE);
    if (scale < SMALLEST_TILE) {
        error_set(error,
                  "the map is too large for a picture: the limit is %d tiles, with the gaps between levels",
                  PIXEL_LIMIT / (SMALLEST_TILE * SMALLEST_TILE));
        return NULL;
    }
    uint32_t *pixels = memory_new((size_t)(columns * rows) * scale * scale, sizeof *pixels, error);
    *picture = (Picture){(uint32_t)columns * scale, (uint32_t)rows * scale, pixels};
    const uint32_t width = (shape.width + 1) * scale;
    const uint32_t height = (shape.height + 1) * scale;
    for (uint32_t y = 0; pixels && y < picture->height; y++) {
        for (uint32_t x = 0; x < picture->width; x++) {
            // Half a tile of margin, which wraps round to a place outside the level.
            pixels[(size_t)y * picture->width + x] = colour_at(
                map, y / height * across + x / width, x % width - scale / 2, y % height - scale / 2, scale);
        }
    }
    return pixels;
}
