#include "workbench/pack/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/csv.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

const char *const map_format_names[MAP_FORMAT_COUNT] = {"text", "csv", "nibbles", "nibbles-low-first"};

typedef struct {
    const MapOptions *options;
    TileMap *map;
    bool numbered; // the chests are given as numbers, so every tile must be one
    int64_t chest_numbers[MAP_CHEST_KINDS];
    uint32_t rows;       // in all levels so far
    uint32_t level_rows; // since the last break between levels
} Reader;

MapFormat map_format_of_path(const char *path) {
    if (path_has_extension(path, ".csv") || path_has_extension(path, ".tsv")) {
        return MAP_CSV;
    }
    return path_has_extension(path, ".bin") ? MAP_NIBBLES : MAP_TEXT;
}

static uint8_t numbered_tile(const Reader *reader, int64_t number) {
    for (size_t i = 0; i < reader->options->chest_kinds; i++) {
        if (number == reader->chest_numbers[i]) {
            return TILE_CHEST;
        }
    }
    return number >= 0 && number < 16 ? (uint8_t) ".123456789abcdef"[number] : '#';
}

static uint8_t named_tile(const MapOptions *options, Span name) {
    for (size_t i = 0; i < options->chest_kinds; i++) {
        if (strlen(options->chests[i]) == name.length &&
            memcmp(options->chests[i], name.start, name.length) == 0) {
            return TILE_CHEST;
        }
    }
    const uint8_t first = name.length > 0 ? (uint8_t)name.start[0] : ' ';
    return first == ' ' ? '.' : isgraph(first) && first != TILE_CHEST && first != TILE_LOSABLE ? first : '#';
}

static Span next_character(Span *rest) {
    size_t length = 1;
    while (length < rest->length && (rest->start[length] & 0xC0) == 0x80) { // the rest of a UTF-8 character
        length++;
    }
    const Span character = {rest->start, length};
    *rest = (Span){rest->start + length, rest->length - length};
    return character;
}

static bool add_tile(const Reader *reader, Span *rest, Error *error) {
    const Span name = reader->options->format == MAP_CSV ? csv_cut(rest, ",;\t") : next_character(rest);
    const bool numbered = reader->numbered && name.length > 0;
    int64_t number = 0;
    if (numbered && !text_integer(csv_whole(name), INT64_MIN, INT64_MAX, &number, error)) {
        return false;
    }
    buffer_append_byte(&reader->map->tiles,
                       numbered ? numbered_tile(reader, number) : named_tile(reader->options, name));
    return true;
}

// Editors add and strip blanks at the end of a line, so only a stated width pads a short row.
static bool add_row(Reader *reader, Span line, Error *error) {
    TileMap *map = reader->map;
    uint32_t length = 0;
    for (; line.length > 0 && length <= PACK_SIDE_LIMIT; length++) {
        if (!add_tile(reader, &line, error)) {
            return false;
        }
    }
    for (; length < reader->options->shape.width; length++) {
        buffer_append_byte(&map->tiles, '.');
    }
    if (length > PACK_SIDE_LIMIT || map->tiles.size > PACK_TILE_LIMIT) {
        return FAIL(error, "the limit is %d tiles in a row and %d in all", PACK_SIDE_LIMIT, PACK_TILE_LIMIT);
    }
    map->shape.width = map->shape.width > 0 ? map->shape.width : length;
    reader->rows++;
    reader->level_rows++;
    return length == map->shape.width ||
           FAIL(error,
                "this row has %u tiles, and the map is %u wide; take out any title, or if rows end in blank "
                "tiles, give --width",
                length, map->shape.width);
}

static bool end_level(Reader *reader, Error *error) {
    MapShape *shape = &reader->map->shape;
    const uint32_t rows = reader->level_rows;
    reader->level_rows = 0;
    if (rows == 0 || reader->options->shape.height > 0) {
        return true;
    }
    shape->height = shape->height > 0 ? shape->height : rows;
    return rows == shape->height ||
           FAIL(error,
                "the level that ends here has %u rows, and the first has %u; a blank line ends a level, "
                "unless --height is given",
                rows, shape->height);
}

// Leaves nothing of a line that holds no tiles.
static Span tiles_of_line(Span line, MapFormat format) {
    const char *blanks = format == MAP_CSV ? " \t,;" : " \t";
    while (line.length > 0 && strchr(blanks, line.start[line.length - 1])) {
        line.length--;
    }
    const size_t quote = line.length > 0 && line.start[0] == '"' ? 1 : 0;
    const bool heading = line.length >= quote + 5 && strncasecmp(line.start + quote, "level", 5) == 0;
    const bool excel_hint = format == MAP_CSV && span_is(line, "sep=");
    return heading || excel_hint ? (Span){line.start, 0} : line;
}

static bool read_line(Reader *reader, Span line, Error *error) {
    const MapOptions *options = reader->options;
    const Span tiles = tiles_of_line(line, options->format);
    if (tiles.length == 0) {
        return end_level(reader, error);
    }
    const Span rest = span_trim((Span){line.start + tiles.length, line.length - tiles.length});
    if (rest.length > 0 && options->shape.width == 0) {
        return FAIL(error, "the row ends in an empty cell, which may or may not be a tile; give --width");
    }
    return add_row(reader, tiles, error);
}

static bool read_rows(Reader *reader, const uint8_t *bytes, size_t size, Error *error) {
    Lines lines;
    if (!lines_open(&lines, bytes, size, error)) {
        return false;
    }
    if (size > 0 && memchr(bytes, 0, size)) {
        return FAIL(error, "this is not text; if each byte holds two tiles, give --format nibbles");
    }
    bool read = true;
    for (Span line; read && lines_next(&lines, &line);) {
        read = read_line(reader, line, error);
    }
    if (!read || !end_level(reader, error)) {
        return FAIL_IN(error, "line %zu", lines.number);
    }
    MapShape *shape = &reader->map->shape;
    if (reader->options->shape.height == 0 && shape->levels > 1 && shape->height == reader->rows) {
        shape->height = (uint32_t)pack_divide_up(reader->rows, shape->levels); // stacked, with no blank lines
    }
    return true;
}

static bool read_nibbles(const Reader *reader, const uint8_t *bytes, size_t size, Error *error) {
    TileMap *map = reader->map;
    if (!reader->numbered || map->shape.width == 0 || map->shape.height == 0) {
        return FAIL(error,
                    "a map with two tiles in each byte needs --width, --height and a number for --chest");
    }
    if (size > PACK_TILE_LIMIT / 2) {
        return FAIL(error, "the limit is %d tiles", PACK_TILE_LIMIT);
    }
    const size_t count = 2 * size - (2 * size % shape_level_tiles(map->shape) == 1 ? 1 : 0); // a spare half
    const size_t low = reader->options->format == MAP_NIBBLES_LOW_FIRST ? 0 : 1;
    uint8_t *tiles = buffer_extend(&map->tiles, count);
    for (size_t i = 0; tiles && i < count; i++) {
        tiles[i] = numbered_tile(reader, i % 2 == low ? bytes[i / 2] & 0xF : bytes[i / 2] >> 4);
    }
    return true;
}

static bool count_levels(TileMap *map, Error *error) {
    MapShape *shape = &map->shape;
    if (map->tiles.size == 0) {
        return FAIL(error, "the map has no tiles");
    }
    const size_t levels = map->tiles.size / shape_level_tiles(*shape);
    if (levels * shape_level_tiles(*shape) != map->tiles.size ||
        (shape->levels > 0 && shape->levels != levels)) {
        return FAIL(error, "the map has %zu tiles, which is not %s levels of %u x %u", map->tiles.size,
                    shape->levels > 0 ? "the given number of" : "a whole number of", shape->width,
                    shape->height);
    }
    shape->levels = (uint32_t)levels;
    return true;
}

static bool mark_losable(TileMap *map, Error *error) {
    const MapShape shape = map->shape;
    uint32_t *counts = memory_new(shape_level_sections(shape), sizeof *counts, error);
    if (!counts) {
        return false;
    }
    for (uint32_t level = 0; level < shape.levels; level++) {
        uint8_t *tiles = map->tiles.data + (size_t)level * shape_level_tiles(shape);
        memset(counts, 0, shape_level_sections(shape) * sizeof *counts);
        for (uint32_t i = 0; i < shape_level_tiles(shape); i++) {
            if (tiles[i] == TILE_CHEST) {
                counts[shape_section_at(shape, i % shape.width, i / shape.width)]++;
                map->chests++;
            }
        }
        for (uint32_t i = 0; i < shape_level_tiles(shape); i++) {
            const uint32_t count = tiles[i] == TILE_CHEST
                                       ? counts[shape_section_at(shape, i % shape.width, i / shape.width)]
                                       : 0;
            if (count > 1) {
                tiles[i] = TILE_LOSABLE;
                map->losable++;
                map->worst_loss = MAX(map->worst_loss, count - 1);
            }
        }
    }
    free(counts);
    return true;
}

bool map_parse(TileMap *map, const MapOptions *options, const uint8_t *bytes, size_t size, Error *error) {
    *map = (TileMap){.shape = options->shape};
    Reader reader = {.options = options, .map = map, .numbered = options->format != MAP_TEXT};
    for (size_t i = 0; i < options->chest_kinds && reader.numbered; i++) {
        Error not_a_number;
        reader.numbered = text_integer(span_of(options->chests[i]), INT64_MIN, INT64_MAX,
                                       &reader.chest_numbers[i], &not_a_number);
    }
    const bool read = options->format >= MAP_NIBBLES ? read_nibbles(&reader, bytes, size, error)
                                                     : read_rows(&reader, bytes, size, error);
    return read && buffer_ok(&map->tiles, error) && count_levels(map, error) && mark_losable(map, error) &&
           (map->chests > 0 ||
            FAIL(error, "no tile is '%s'; name the chest's tile with --chest", options->chests[0]));
}

bool map_load(TileMap *map, const MapOptions *options, const char *path, Error *error) {
    *map = (TileMap){0};
    Buffer contents = {0};
    const bool loaded =
        file_read(path, MAP_FILE_LIMIT, &contents, error) &&
        (map_parse(map, options, contents.data, contents.size, error) || FAIL_IN(error, "%s", path));
    buffer_free(&contents);
    return loaded;
}

void map_free(TileMap *map) {
    buffer_free(&map->tiles);
}
