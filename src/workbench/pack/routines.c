// Every scheme turns a level, column and row into the number of a bit in `chests_state`. They differ in how,
// and the section scheme also has work to do when a chest is looted and when a level is entered.
#include "workbench/pack/routines.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "workbench/pack/writer.h"

const char *const routine_names[ROUTINE_COUNT] = {"chests_reset", "chests_enter", "chests_test",
                                                  "chests_loot"};

static void write_point(RoutineWriter *writer) {
    emitter_routine(&writer->emitter, "chests_point",
                    "For the bit numbered chests_bit: its byte is (chests_pointer),y and its mask is A.");
    WRITE("lda z:chests_bit");
    WRITE("and #7");
    WRITE("tax");
    WRITE("lda z:chests_bit");
    for (uint32_t i = 0; i < 3; i++) {
        WRITE("lsr z:chests_bit+1");
        WRITE("ror a");
    }
    WRITE("tay");
    WRITE("lda #<chests_state");
    WRITE("sta z:chests_pointer");
    WRITE("clc");
    WRITE("lda #>chests_state");
    WRITE("adc z:chests_bit+1");
    WRITE("sta z:chests_pointer+1");
    WRITE("lda chests_masks,x");
    WRITE("rts");
    writer->point_cycles = writer->emitter.cycles;
    for (uint32_t i = 0; i < 8; i++) {
        writer->values[i] = 1U << i;
    }
    writer_table(writer, "chests_masks", "", 8, 0);
}

// The high byte of a tile's number picks a page of 256 tiles, and a table gives the rank of that page's
// first chest. The low byte is then looked for among the page's chests.
static void turn_tile_into_rank(RoutineWriter *writer) {
    const uint32_t tiles = (uint32_t)shape_tiles(writer->shape);
    const uint32_t pages = (uint32_t)pack_divide_up(tiles, PAGE);
    uint32_t ranks[TILE_LIMIT / PAGE + 1] = {0};
    uint32_t fullest = 0;
    for (uint32_t tile = 0, rank = 0; tile < tiles; tile++) {
        if (map_has_chest(writer->map, tile)) {
            writer->values[rank++] = tile;
        }
        ranks[tile / PAGE + 1] = rank;
        fullest = MAX(fullest, rank - ranks[tile / PAGE]);
    }
    writer_table(writer, "chests_tiles", "", writer->map->chests, 0);
    memcpy(writer->values, ranks, (pages + 1) * sizeof *ranks);

    WRITE("tax ; the page of 256 tiles");
    writer_point_into(writer, "chests_tiles", "chests_ranks", pages + 1);
    WRITE("sec");
    WRITE("lda chests_ranks_low+1,x");
    WRITE("sbc chests_ranks_low,x");
    WRITE("tay ; the number of chests in it");
    WRITE("lda chests_ranks_high+1,x");
    WRITE("sbc chests_ranks_high,x");
    WRITE("lsr a");
    WRITE("lda z:chests_bit");
    WRITE("bcs @compare ; all 256");
    emitter_loop(&writer->emitter, "@search", fullest);
    WRITE("cpy #0");
    WRITE("beq chests_none");
    emitter_label(&writer->emitter, "@compare");
    WRITE("dey");
    WRITE("cmp (chests_pointer),y");
    emitter_repeat(&writer->emitter, "bne @search");
    WRITE("tya");
    WRITE("clc");
    WRITE("adc chests_ranks_low,x");
    WRITE("sta z:chests_bit");
    WRITE("lda chests_ranks_high,x");
    WRITE("adc #0");
    WRITE("sta z:chests_bit+1 ; the chest's rank");
}

static void write_locate(RoutineWriter *writer) {
    const MapShape shape = writer->shape;
    emitter_routine(&writer->emitter, "chests_locate", "The same, for level A, column X and row Y.");
    WRITE("stx z:chests_bit");
    WRITE("ldx #0");
    WRITE("stx z:chests_bit+1");
    if (writer->scheme != SCHEME_SECTION) {
        WRITE("tax");
        writer_fill_steps(writer, shape.levels, 0, shape_level_tiles(shape));
        writer_add_entry(writer, "chests_levels", 'x', shape.levels);
    }
    writer_fill_steps(writer, shape.height, 0, shape.width);
    writer_add_entry(writer, "chests_rows", 'y', shape.height);
    if (writer->scheme == SCHEME_RANK) {
        turn_tile_into_rank(writer);
    }
    WRITE("jmp chests_point");
    writer->locate_cycles = writer->emitter.cycles + writer->point_cycles;
    if (writer->scheme == SCHEME_RANK) {
        emitter_routine(&writer->emitter, "chests_none", "A tile with no chest has an empty mask.");
        WRITE("lda #0");
        WRITE("rts");
    }
}

static void write_reset(RoutineWriter *writer) {
    const uint32_t bytes = (uint32_t)pack_bytes(writer->shape, writer->map->chests, writer->scheme);
    WRITE("lda #0");
    if (bytes >= PAGE) {
        WRITE("tax");
        emitter_loop(&writer->emitter, "@pages", PAGE);
        for (uint32_t page = 0; page < bytes / PAGE; page++) {
            WRITE("sta a:chests_state+%u,x", page * PAGE);
        }
        WRITE("inx");
        emitter_repeat(&writer->emitter, "bne @pages");
    }
    if (bytes % PAGE > 0) {
        WRITE("ldx #%u", bytes % PAGE);
        emitter_loop(&writer->emitter, "@rest", bytes % PAGE);
        WRITE("dex");
        WRITE("sta a:chests_state+%u,x", bytes / PAGE * PAGE);
        emitter_repeat(&writer->emitter, "bne @rest");
    }
}

static void write_test(RoutineWriter *writer) {
    emitter_call(&writer->emitter, "chests_locate", writer->locate_cycles);
    WRITE("and (chests_pointer),y");
}

static void write_loot(RoutineWriter *writer) {
    static const char *const saves[] = {"pha", "txa", "pha", "tya", "pha"};
    for (size_t i = 0; i < COUNT_OF(saves) && writer->scheme == SCHEME_SECTION; i++) {
        WRITE("%s", saves[i]);
    }
    emitter_call(&writer->emitter, "chests_locate", writer->locate_cycles);
    if (writer->scheme == SCHEME_RANK) {
        WRITE("beq :+");
    }
    writer_set_bit(writer);
    if (writer->scheme == SCHEME_RANK) {
        emitter_label(&writer->emitter, "");
    } else if (writer->scheme == SCHEME_SECTION) {
        section_write_mark(writer);
    }
}

static void write_routines(RoutineWriter *writer, PackRoutines *routines) {
    static const struct {
        void (*write)(RoutineWriter *writer);
        const char *comment;
    } parts[ROUTINE_COUNT] = {
        {write_reset, "Forgets all looting. Call it when a game begins."},
        {section_write_enter, "Call it with the level in A whenever the player changes level."},
        {write_test, "For level A, column X and row Y: A is 0, and Z is set, if the chest is still full."},
        {write_loot, "Notes that the chest at level A, column X and row Y is looted."},
    };
    write_point(writer);
    write_locate(writer);
    for (PackRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
        emitter_routine(&writer->emitter, routine_names[routine], parts[routine].comment);
        parts[routine].write(writer);
        WRITE("rts");
        routines->worst_cycles[routine] = writer->emitter.cycles;
    }
    routines->code_bytes = writer->emitter.code_bytes;
    routines->table_bytes = writer->emitter.table_bytes;
}

static void write_source(const RoutineWriter *writer, PackRoutines *routines) {
    Buffer *source = &routines->source;
    buffer_format(
        source,
        "; Looted chests under the %s scheme: %u chests in %u levels of %u x %u tiles.\n"
        "; Written by frameshave; write it again when the map changes.\n;\n"
        "; RAM: %u bytes. ROM: %u bytes of code and %u of tables. Every routine changes A, X, Y and\n"
        "; the %d bytes at chests_scratch. Cycles at worst, without the JSR:\n",
        scheme_names[writer->scheme], writer->map->chests, writer->shape.levels, writer->shape.width,
        writer->shape.height, routines->ram_bytes, routines->code_bytes, routines->table_bytes,
        ROUTINES_SCRATCH_BYTES);
    for (PackRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
        buffer_format(source, ";   %-12s %u\n", routine_names[routine], routines->worst_cycles[routine]);
    }
    buffer_format(source,
                  "\n.export chests_reset, chests_enter, chests_test, chests_loot\n\n"
                  "; Define these two before including this file, to place them yourself.\n"
                  ".pushseg\n"
                  ".ifndef chests_state\n.bss\nchests_state: .res %u\n.endif\n"
                  ".ifndef chests_scratch\n.zeropage\nchests_scratch: .res %d\n.endif\n"
                  ".popseg\n\n"
                  "chests_pointer = chests_scratch\nchests_bit = chests_scratch + 2\n",
                  routines->ram_bytes, ROUTINES_SCRATCH_BYTES);
    buffer_append(source, writer->emitter.code.data, writer->emitter.code.size);
    buffer_append(source, writer->emitter.tables.data, writer->emitter.tables.size);
}

static bool check_size(MapShape shape, PackScheme scheme, uint64_t ram_bytes, Error *error) {
    if (MAX(shape.levels, MAX(shape.width, shape.height)) > PAGE || shape_tiles(shape) >= TILE_LIMIT) {
        return FAIL(error, "the routines take at most %d levels, columns and rows, and %d tiles in all", PAGE,
                    TILE_LIMIT - 1);
    }
    return scheme != SCHEME_SECTION || ram_bytes <= PAGE ||
           FAIL(error, "the section scheme's routines keep at most %d bytes; try --scheme rank", PAGE);
}

bool routines_write(PackRoutines *routines, const TileMap *map, PackScheme scheme, Error *error) {
    const MapShape shape = map->shape;
    *routines = (PackRoutines){.ram_bytes = (uint32_t)pack_bytes(shape, map->chests, scheme)};
    if (!check_size(shape, scheme, routines->ram_bytes, error)) {
        return false;
    }
    RoutineWriter writer = {.map = map,
                            .shape = shape,
                            .scheme = scheme,
                            .level_bytes = (uint32_t)pack_divide_up(shape_level_tiles(shape), 8),
                            .section_bytes = (uint32_t)pack_divide_up(shape_level_sections(shape), 8),
                            .values = memory_new(TILE_LIMIT, sizeof *writer.values, error)};
    if (!writer.values) {
        return false;
    }
    write_routines(&writer, routines);
    write_source(&writer, routines);
    const bool written = buffer_ok(&writer.emitter.code, error) && buffer_ok(&writer.emitter.tables, error) &&
                         buffer_ok(&routines->source, error);
    emitter_free(&writer.emitter);
    free(writer.values);
    return written;
}
