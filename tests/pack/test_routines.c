// The written routines, assembled with ca65 and run on the NES core, against a plain model and the vectors.
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "base/random.h"
#include "machine/nes_machine.h"
#include "support/support.h"
#include "support/vectors.h"
#include "workbench/pack/routines.h"

// The state starts just before a page ends, so that indexing crosses pages.
enum {
    STATE = 0x2FD,
    RAM_END = 0x800,
    JUMPS = 0x8000,
    JUMP_CYCLES = 3,
    RETURN_CYCLES = 6,
    GUARD = 0xA5,
    MOST_TILES = 8192
};

typedef struct {
    TileMap map;
    PackScheme scheme;
    PackRoutines routines;
    Rom rom;
    Machine *machine;
    uint64_t first_cycle;
    uint64_t last_cycle;
    bool started;
    uint32_t slowest[ROUTINE_COUNT];
    // The model
    uint32_t level;
    bool opened[MOST_TILES];
    bool gone[MOST_TILES];
} Dungeon;

static void count_cycles(void *context, const NesInstruction *instruction) {
    Dungeon *dungeon = context;
    dungeon->first_cycle = dungeon->started ? dungeon->first_cycle : instruction->cycle;
    dungeon->last_cycle = instruction->cycle;
    dungeon->started = true;
}

static void check_access(void *context, const NesAccess *access) {
    const Dungeon *dungeon = context;
    assert_true(!access->write || access->stack || access->address - 0x10U < ROUTINES_SCRATCH_BYTES ||
                (uint32_t)(access->address - STATE) < dungeon->routines.ram_bytes);
}

static void poke(const Dungeon *dungeon, uint32_t row, uint32_t value) {
    *batch_row(&dungeon->machine->batch, row) = (uint8_t)value;
    batch_touch(&dungeon->machine->batch, row);
}

// Returns A.
static uint8_t call(Dungeon *dungeon, PackRoutine routine, TilePlace place) {
    poke(dungeon, nes_machine_register_row(REGISTER_A), place.level);
    poke(dungeon, nes_machine_register_row(REGISTER_X), place.x);
    poke(dungeon, nes_machine_register_row(REGISTER_Y), place.y);
    dungeon->started = false;
    assert_int_equal(nes_machine_call(dungeon->machine, (uint16_t)(JUMPS + 3 * routine), 1, 1000000), 1);
    const uint32_t cycles =
        (uint32_t)(dungeon->last_cycle - dungeon->first_cycle) - JUMP_CYCLES + RETURN_CYCLES;
    assert_in_range(cycles, RETURN_CYCLES, dungeon->routines.worst_cycles[routine]);
    dungeon->slowest[routine] = MAX(dungeon->slowest[routine], cycles);
    return *batch_row(&dungeon->machine->batch, nes_machine_register_row(REGISTER_A));
}

static void build_cartridge(Dungeon *dungeon) {
    Error error;
    assert_ok(routines_write(&dungeon->routines, &dungeon->map, dungeon->scheme, &error), error);
    write_text("chests.s", buffer_text(&dungeon->routines.source));
    write_text("main.s",
               format_text("chests_state = %d\nchests_scratch = $10\n"
                           "jmp chests_reset\njmp chests_enter\njmp chests_test\njmp chests_loot\n"
                           "first:\n.include \"chests.s\"\n.assert * - first = %u, error, \"ROM size\"\n"
                           ".segment \"HEAD\"\n.byte \"NES\", $1A, 2\n",
                           STATE, dungeon->routines.code_bytes + dungeon->routines.table_bytes));
    write_text("main.cfg",
               "MEMORY { H: start = 0, size = 16, fill = yes; P: start = $8000, size = $8000, fill = yes; }\n"
               "SEGMENTS { HEAD: load = H; CODE: load = P; }");
    assert_string_equal(shell("ca65 main.s && ld65 -C main.cfg main.o -o main.nes").err, "");
    assert_ok(rom_load(&dungeon->rom, "main.nes", &error), error);
}

// `tiles` has a character for each tile, and C for a chest.
static Dungeon *dungeon_open(MapShape shape, const char *tiles, PackScheme scheme) {
    Error error;
    Dungeon *dungeon = memory_new(1, sizeof *dungeon, &error);
    assert_present(dungeon);
    Buffer text = {0};
    for (uint32_t row = 0; row < shape.levels * shape.height; row++) {
        buffer_format(&text, "%.*s\n", (int)shape.width, tiles + row * shape.width);
    }
    assert_ok(
        map_parse(&dungeon->map, &(MapOptions){MAP_TEXT, shape, {"C"}, 1}, text.data, text.size, &error),
        error);
    buffer_free(&text);
    dungeon->scheme = scheme;
    build_cartridge(dungeon);
    dungeon->machine = nes_machine_open(&(NesSetup){.rom = &dungeon->rom}, 1, &error);
    assert_ok(dungeon->machine, error);
    for (uint32_t address = STATE; address < RAM_END; address++) {
        poke(dungeon, (uint32_t)machine_row(dungeon->machine, address), GUARD);
    }
    static NesObserver observer = {.instruction = count_cycles, .access = check_access};
    observer.context = dungeon;
    nes_machine_observe(dungeon->machine, &observer);
    call(dungeon, ROUTINE_RESET, (TilePlace){0});
    return dungeon;
}

static void dungeon_close(Dungeon *dungeon) {
    machine_close(dungeon->machine);
    rom_free(&dungeon->rom);
    buffer_free(&dungeon->routines.source);
    map_free(&dungeon->map);
    free(dungeon);
}

static bool share_a_section(MapShape shape, uint32_t a, uint32_t b) {
    const TilePlace first = shape_place(shape, a);
    const TilePlace second = shape_place(shape, b);
    return first.level == second.level && first.x / shape.section == second.x / shape.section &&
           first.y / shape.section == second.y / shape.section;
}

static void open_chest(Dungeon *dungeon, uint32_t tile) {
    call(dungeon, ROUTINE_LOOT, shape_place(dungeon->map.shape, tile));
    dungeon->opened[tile] = dungeon->gone[tile] = true;
}

// On leaving a level, the section scheme forgets which of a section's chests were opened.
static void enter_level(Dungeon *dungeon, uint32_t level) {
    const MapShape shape = dungeon->map.shape;
    const uint32_t first = dungeon->level * shape_level_tiles(shape);
    const uint32_t end = dungeon->scheme == SCHEME_SECTION ? first + shape_level_tiles(shape) : 0;
    for (uint32_t opened = first; opened < end; opened++) {
        for (uint32_t tile = first; tile < end && dungeon->opened[opened]; tile++) {
            dungeon->gone[tile] |= map_has_chest(&dungeon->map, tile) && share_a_section(shape, opened, tile);
        }
    }
    dungeon->level = level;
    call(dungeon, ROUTINE_ENTER, (TilePlace){.level = level});
}

static void compare_level(Dungeon *dungeon) {
    const uint32_t tiles = shape_level_tiles(dungeon->map.shape);
    for (uint32_t tile = dungeon->level * tiles; tile < (dungeon->level + 1) * tiles; tile++) {
        const bool looted = call(dungeon, ROUTINE_TEST, shape_place(dungeon->map.shape, tile)) != 0;
        const uint8_t flags = *batch_row(&dungeon->machine->batch, nes_machine_register_row(REGISTER_P));
        assert_int_equal(looted, dungeon->gone[tile]);
        assert_int_equal(looted, !(flags & 2));
        assert_true(looted == dungeon->opened[tile] || dungeon->map.tiles.data[tile] == TILE_LOSABLE);
    }
}

static void assert_state(const Dungeon *dungeon, const char *hex) {
    uint8_t wanted[64];
    assert_int_equal(strlen(hex), 2 * dungeon->routines.ram_bytes);
    assert_true(hex_decode(span_of(hex), wanted));
    for (uint32_t i = 0; i < dungeon->routines.ram_bytes; i++) {
        assert_int_equal(machine_read(dungeon->machine, 0, STATE + i), wanted[i]);
    }
}

static Dungeon *play_vector(const json_t *row, PackScheme scheme) {
    char tiles[2048];
    memset(tiles, '.', sizeof tiles);
    for (Span rest = span_of(vector_text(row, "chests")); rest.length > 0;) {
        tiles[strtoul(span_cut(&rest, ',').start, NULL, 10)] = 'C';
    }
    Dungeon *dungeon = dungeon_open((MapShape){8, 16, 16, 4}, tiles, scheme);
    for (Span rest = span_of(vector_text(row, "events")); rest.length > 0;) {
        const char *event = span_cut(&rest, ' ').start;
        (event[0] == 'O' ? open_chest : enter_level)(dungeon, (uint32_t)strtoul(event + 1, NULL, 10));
    }
    return dungeon;
}

// The current level is judged first, before it is left.
static const char *lost_chests(Dungeon *dungeon) {
    const uint32_t last = dungeon->level;
    bool denied[2048];
    for (uint32_t tile = 0; tile < 2048; tile++) {
        const uint32_t visited = (last * 256 + tile) % 2048;
        if (tile > 0 && tile % 256 == 0) {
            enter_level(dungeon, visited / 256);
        }
        denied[visited] = call(dungeon, ROUTINE_TEST, shape_place(dungeon->map.shape, visited)) != 0;
    }
    const char *lost = "";
    for (uint32_t tile = 0; tile < 2048; tile++) {
        lost = denied[tile] && !dungeon->opened[tile] ? format_text("%s,%u", lost, tile) : lost;
    }
    return lost[0] ? lost + 1 : "-";
}

static void play_matches_the_vectors(void **state) {
    (void)state;
    VECTORS_EACH("pack/vectors/penult-play.tsv", row) {
        Dungeon *dungeon = play_vector(row, SCHEME_SECTION);
        assert_state(dungeon, format_text("%s%s", vector_text(row, "level_bitmap"),
                                          vector_text(row, "section_bitmap")));
        assert_string_equal(lost_chests(dungeon), vector_text(row, "lost"));
        dungeon_close(dungeon);
        dungeon = play_vector(row, SCHEME_RANK);
        assert_state(dungeon, vector_text(row, "rank_bitmap"));
        assert_string_equal(lost_chests(dungeon), "-");
        dungeon_close(dungeon);
    }
}

// Visits every level three times, and on the second opens every chest that is left.
static void play_at_random(Dungeon *dungeon, Random *random) {
    const MapShape shape = dungeon->map.shape;
    for (uint32_t visit = 0; visit < 3 * shape.levels; visit++) {
        enter_level(dungeon, visit % shape.levels);
        for (uint32_t i = 0; i < shape_level_tiles(shape); i++) {
            const uint32_t tile = dungeon->level * shape_level_tiles(shape) + i;
            if (map_has_chest(&dungeon->map, tile) &&
                (visit >= shape.levels || random_below(random, 8) == 0)) {
                open_chest(dungeon, tile);
            } else if (!map_has_chest(&dungeon->map, tile) && dungeon->scheme == SCHEME_RANK) {
                call(dungeon, ROUTINE_LOOT, shape_place(shape, tile)); // it must do nothing
            }
        }
        compare_level(dungeon);
        enter_level(dungeon, dungeon->level);
        compare_level(dungeon);
    }
}

static void routines_match_the_model_within_their_cycles(void **state) {
    (void)state;
    static const struct {
        MapShape shape;
        uint32_t percent; // of tiles that are chests
    } cases[] = {{{8, 16, 16, 4}, 21}, {{2, 16, 16, 8}, 100}, {{5, 13, 7, 3}, 30},  {{3, 5, 9, 1}, 50},
                 {{7, 40, 24, 5}, 2},  {{1, 256, 3, 2}, 10},  {{2, 1, 256, 7}, 10}, {{100, 2, 2, 2}, 40}};
    Random random = {3};
    for (size_t i = 0; i < COUNT_OF(cases) * SCHEME_COUNT; i++) {
        static char tiles[MOST_TILES];
        for (size_t tile = 0; tile < MOST_TILES; tile++) {
            tiles[tile] = random_below(&random, 100) < cases[i / SCHEME_COUNT].percent ? 'C' : '.';
        }
        Dungeon *dungeon = dungeon_open(cases[i / SCHEME_COUNT].shape, tiles, (PackScheme)(i % SCHEME_COUNT));
        play_at_random(dungeon, &random);
        // The bound holds for any placing, so it is a little high, but it must not be far off.
        for (PackRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
            assert_true(dungeon->slowest[routine] * 4 >= dungeon->routines.worst_cycles[routine] * 3);
        }
        dungeon_close(dungeon);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(play_matches_the_vectors),
        cmocka_unit_test(routines_match_the_model_within_their_cycles),
    };
    return RUN_TESTS(tests);
}
