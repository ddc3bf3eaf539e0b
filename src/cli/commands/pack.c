#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/workbench/result_file.h"
#include "report/png_file.h"
#include "workbench/pack/drawing.h"
#include "workbench/pack/routines.h"

enum { USUAL_SECTION = 4, LEVEL_LIMIT = 1 << 16, BUDGET_LIMIT = 1 << 30 };

static bool read_shape(const Call *call, MapShape *shape, Error *error) {
    int64_t levels = 0;
    int64_t width = 0;
    int64_t height = 0;
    int64_t section = USUAL_SECTION;
    const bool read = call_integer(call, "levels", 1, LEVEL_LIMIT, &levels, error) &&
                      call_integer(call, "width", 1, PACK_SIDE_LIMIT, &width, error) &&
                      call_integer(call, "height", 1, PACK_SIDE_LIMIT, &height, error) &&
                      call_integer(call, "section", 1, PACK_SIDE_LIMIT, &section, error);
    *shape = (MapShape){(uint32_t)levels, (uint32_t)width, (uint32_t)height, (uint32_t)section};
    return read;
}

static bool read_budget(const Call *call, uint64_t *budget, Error *error) {
    const char *text = NULL;
    return call_require(call, "budget", &text, error) && call_size(call, "budget", budget, error) &&
           (*budget <= BUDGET_LIMIT || FAIL(error, "--budget: the limit is 1G"));
}

static bool read_map(const Call *call, TileMap *map, Error *error) {
    MapOptions options = {.chests = {"C"}};
    size_t format = map_format_of_path(call->words[0]);
    size_t kinds = 0;
    for (const char *chest = NULL; (chest = call_nth(call, "chest", kinds)); kinds++) {
        if (kinds == MAP_CHEST_KINDS) {
            return FAIL(error, "--chest may be given up to %d times", MAP_CHEST_KINDS);
        }
        options.chests[kinds] = chest;
    }
    options.chest_kinds = kinds > 0 ? kinds : 1;
    if (!call_choice(call, "format", map_format_names, MAP_FORMAT_COUNT, &format, error)) {
        return false;
    }
    options.format = (MapFormat)format;
    return read_shape(call, &options.shape, error) && map_load(map, &options, call->words[0], error);
}

// Without a map there are only its numbers, and no tiles.
static bool read_numbers(const Call *call, TileMap *map, Error *error) {
    int64_t items = -1;
    if (!read_shape(call, &map->shape, error) || !call_integer(call, "items", 0, UINT32_MAX, &items, error)) {
        return false;
    }
    if (shape_tiles(map->shape) == 0 || items < 0 || call_flag(call, "picture")) {
        return FAIL(
            error, "give a map, or else --levels, --width, --height and --items; only a map has a --picture");
    }
    map->chests = (uint32_t)items;
    if (map->chests > shape_tiles(map->shape)) {
        print_warning("there are more items than tiles");
    }
    return true;
}

static bool write_picture(const Call *call, const TileMap *map, Error *error) {
    const char *path = call_text(call, "picture");
    if (!path) {
        return true;
    }
    Picture picture;
    uint32_t *pixels = drawing_paint(map, &picture, error);
    Buffer png = {0};
    const bool written = pixels && file_check_distinct(path, call->words[0], error) &&
                         png_encode(picture, &png, error) && write_result_file(path, &png, error);
    buffer_free(&png);
    free(pixels);
    return written;
}

static json_t *plan_json(const TileMap *map, const PackPlan *plan) {
    json_t *answer =
        json_pack("{sIsIsIsIsbsbsbsIss?}", "items", (json_int_t)map->chests, "per_tile_bytes",
                  (json_int_t)plan->bytes[SCHEME_TILE], "section_bytes",
                  (json_int_t)plan->bytes[SCHEME_SECTION], "rank_bytes", (json_int_t)plan->bytes[SCHEME_RANK],
                  "per_tile_fits", plan->fits[SCHEME_TILE], "section_fits", plan->fits[SCHEME_SECTION],
                  "rank_fits", plan->fits[SCHEME_RANK], "max_exact_items", (json_int_t)plan->max_exact_chests,
                  "recommended", plan->recommended < SCHEME_COUNT ? scheme_names[plan->recommended] : NULL);
    if (map->tiles.size == 0) {
        return answer;
    }
    json_t *losable = json_array();
    for (uint32_t tile = 0; tile < map->tiles.size; tile++) {
        if (map->tiles.data[tile] == TILE_LOSABLE) {
            const TilePlace place = shape_place(map->shape, tile);
            json_array_append_new(losable, json_pack("{sisisisi}", "tile", tile, "level", place.level, "x",
                                                     place.x, "y", place.y));
        }
    }
    json_object_set_new(answer, "worst_loss", json_integer(map->worst_loss));
    json_object_set_new(answer, "losable", losable);
    return answer;
}

static void print_losable(const TileMap *map) {
    if (map->losable == 0) {
        puts("\nNo section holds two chests, so the section scheme loses none on this map.");
        return;
    }
    printf("\nThe section scheme can lose %u chests, up to %u when one is looted. They are at these x,y:",
           map->losable, map->worst_loss);
    uint32_t level = UINT32_MAX;
    for (uint32_t tile = 0; tile < map->tiles.size; tile++) {
        if (map->tiles.data[tile] == TILE_LOSABLE) {
            const TilePlace place = shape_place(map->shape, tile);
            if (place.level != level) {
                printf("\n  level %u:", level = place.level);
            }
            printf(" %u,%u", place.x, place.y);
        }
    }
    putchar('\n');
}

static bool print_plan(const TileMap *map, const PackPlan *plan, uint64_t budget, Error *error) {
    static const char *const traits[SCHEME_COUNT] = {
        "one bit for each tile; exact",
        "the current level's tiles, and every section; can lose chests that share a section",
        "one bit for each chest; exact"};
    const MapShape shape = map->shape;
    printf("%u chests in %u levels of %u x %u tiles; %" PRIu64 " bytes hold up to %" PRIu64
           " chests exactly.\n\n"
           "scheme    bytes  fits\n",
           map->chests, shape.levels, shape.width, shape.height, budget, plan->max_exact_chests);
    for (PackScheme scheme = 0; scheme < SCHEME_COUNT; scheme++) {
        printf("%-7s %7" PRIu64 "  %-4s  %s\n", scheme_names[scheme], plan->bytes[scheme],
               plan->fits[scheme] ? "yes" : "no", traits[scheme]);
    }
    if (plan->recommended < SCHEME_COUNT) {
        printf("\nRecommended: %s.\n", scheme_names[plan->recommended]);
    }
    Buffer drawing = {0};
    if (map->tiles.size > 0) {
        print_losable(map);
        drawing_write_text(map, &drawing);
        printf("\n%c is a chest that it can lose, and %c one that it cannot.\n%s", TILE_LOSABLE, TILE_CHEST,
               buffer_text(&drawing));
    }
    const bool printed = buffer_ok(&drawing, error);
    buffer_free(&drawing);
    return printed;
}

static Status show_plan(const Call *call, const TileMap *map, uint64_t budget, Error *error) {
    const PackPlan plan = pack_plan(map->shape, map->chests, budget);
    const Status status = plan.recommended < SCHEME_COUNT ? STATUS_DONE : STATUS_NO;
    if (status == STATUS_NO) {
        error_set(error, "no scheme fits in %" PRIu64 " bytes", budget);
    }
    if (call->json) {
        return print_json(plan_json(map, &plan), status, error);
    }
    return print_plan(map, &plan, budget, error) ? status : STATUS_BAD_INPUT;
}

static Status run_plan(const Call *call, Error *error) {
    TileMap map = {0};
    uint64_t budget = 0;
    const bool read =
        read_budget(call, &budget, error) &&
        (call->word_count == 0 ? read_numbers(call, &map, error)
                               : (!call_flag(call, "items") ||
                                  FAIL(error, "the map tells how many items there are; leave out --items")) &&
                                     read_map(call, &map, error) && write_picture(call, &map, error));
    const Status status = read ? show_plan(call, &map, budget, error) : STATUS_BAD_INPUT;
    map_free(&map);
    return status;
}

static Status show_routines(const Call *call, const PackRoutines *routines, PackScheme scheme, Error *error) {
    const uint32_t rom_bytes = routines->code_bytes + routines->table_bytes;
    if (call->json) {
        json_t *cycles = json_object();
        for (PackRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
            json_object_set_new(cycles, routine_names[routine],
                                json_integer(routines->worst_cycles[routine]));
        }
        return print_json(json_pack("{sssisisisiso}", "scheme", scheme_names[scheme], "ram_bytes",
                                    routines->ram_bytes, "rom_bytes", rom_bytes, "code_bytes",
                                    routines->code_bytes, "table_bytes", routines->table_bytes,
                                    "worst_cycles", cycles),
                          STATUS_DONE, error);
    }
    printf("The %s scheme: %u bytes of RAM and %d of scratch; %u bytes of ROM, of which %u are tables.\n",
           scheme_names[scheme], routines->ram_bytes, ROUTINES_SCRATCH_BYTES, rom_bytes,
           routines->table_bytes);
    for (PackRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
        printf("  %-12s  at most %u cycles\n", routine_names[routine], routines->worst_cycles[routine]);
    }
    return STATUS_DONE;
}

static Status write_routines(const Call *call, const TileMap *map, PackScheme scheme, uint64_t budget,
                             Error *error) {
    const PackPlan plan = pack_plan(map->shape, map->chests, budget);
    scheme = scheme < SCHEME_COUNT ? scheme : plan.recommended;
    if (scheme == SCHEME_COUNT || !plan.fits[scheme]) {
        error_set(error, "that does not fit in %" PRIu64 " bytes; `pack plan` compares the schemes", budget);
        return call->json ? print_json(plan_json(map, &plan), STATUS_NO, error) : STATUS_NO;
    }
    if (scheme == SCHEME_SECTION && map->losable > 0) {
        print_warning("the section scheme can lose %u of these chests; `pack plan` shows them", map->losable);
    }
    PackRoutines routines;
    const bool written = routines_write(&routines, map, scheme, error) &&
                         write_result_file(call_text(call, "output"), &routines.source, error);
    buffer_free(&routines.source);
    return written ? show_routines(call, &routines, scheme, error) : STATUS_BAD_INPUT;
}

static Status run_code(const Call *call, Error *error) {
    TileMap map = {0};
    const char *output = NULL;
    size_t scheme = SCHEME_COUNT;
    uint64_t budget = BUDGET_LIMIT;
    const bool read =
        call_require(call, "output", &output, error) && file_check_distinct(output, call->words[0], error) &&
        call_choice(call, "scheme", scheme_names, SCHEME_COUNT, &scheme, error) &&
        ((scheme < SCHEME_COUNT && !call_flag(call, "budget")) || read_budget(call, &budget, error)) &&
        read_map(call, &map, error);
    const Status status =
        read ? write_routines(call, &map, (PackScheme)scheme, budget, error) : STATUS_BAD_INPUT;
    map_free(&map);
    return status;
}

static const Option map_options[] = {
    {"budget", "BYTES", "the RAM that is free", 0},
    {"levels", "N", "the number of levels", 0},
    {"width", "N", "a level's width in tiles", 0},
    {"height", "N", "a level's height in tiles", 0},
    {"section", "N", "a section's side in tiles (default 4)", 0},
    {"chest", "TILE", "the map's character or number for a chest (default C); may be repeated", 0},
    {"format", "NAME", "text, csv, nibbles or nibbles-low-first (default: by the map's extension)", 0},
    {0},
};

static const Option plan_options[] = {
    {"items", "N", "the number of chests, if there is no map", 0},
    {"picture", "FILE", "also draw the map as a PNG", 0},
    {0},
};

static const Option code_options[] = {
    {"output", "FILE", "the source to write, for ca65", 'o'},
    {"scheme", "NAME", "tile, section or rank (default: the one recommended for the budget)", 0},
    {0},
};

const Command pack_commands[] = {
    {.name = "pack plan",
     .words = "[MAP] --budget BYTES",
     .most_words = 1,
     .summary = "Compare the ways to remember looted chests within a RAM budget",
     .example = "frameshave pack plan --levels 8 --width 16 --height 16 --items 400 --budget 54",
     .options = {map_options, plan_options},
     .run = run_plan},
    {.name = "pack code",
     .words = "MAP -o FILE",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Write the tables and 6502 routines that remember a map's looted chests",
     .example = "echo '#C..C..#' >map.txt && frameshave pack code map.txt --budget 1 -o chests.s",
     .options = {map_options, code_options},
     .run = run_code},
    {0},
};
