// The routines that only the section scheme needs.
#include <stdio.h>
#include <string.h>

#include "workbench/pack/writer.h"

// The eight tiles of a byte lie in a few sections. Returns which tiles of the byte lie in its `nth` one.
static uint32_t tiles_in_nth_section(MapShape shape, uint32_t byte, uint32_t nth, uint32_t *section) {
    uint32_t seen = 0;
    uint32_t mask = 0;
    for (uint32_t round = 0; round <= nth; round++, seen |= mask) {
        mask = 0;
        for (uint32_t bit = 0, tile = 8 * byte; bit < 8 && tile < shape_level_tiles(shape); bit++, tile++) {
            const uint32_t own = shape_section_at(shape, tile % shape.width, tile / shape.width);
            if (!(seen >> bit & 1) && (mask == 0 || own == *section)) {
                *section = own;
                mask |= 1U << bit;
            }
        }
    }
    return mask;
}

// Adds to chests_bit+1 the tiles of byte Y that lie in its `nth` section, if that is marked. False, and
// writes nothing, if no byte has so many sections.
static bool gather_section(RoutineWriter *writer, uint32_t nth) {
    uint32_t places[PAGE];
    uint32_t masks[PAGE];
    uint32_t any = 0;
    for (uint32_t byte = 0; byte < writer->level_bytes; byte++) {
        uint32_t section = 0;
        any |= masks[byte] = tiles_in_nth_section(writer->shape, byte, nth, &section);
        places[byte] = (section / 8) << 8 | 1U << section % 8;
    }
    if (any == 0) {
        return false;
    }
    char name[32];
    snprintf(name, sizeof name, "chests_part%u", nth);
    memcpy(writer->values, places, writer->level_bytes * sizeof *places);
    writer_table(writer, name, "_byte", writer->level_bytes, 8);
    writer_table(writer, name, "_mask", writer->level_bytes, 0);
    memcpy(writer->values, masks, writer->level_bytes * sizeof *masks);
    writer_table(writer, name, "_tiles", writer->level_bytes, 0);
    WRITE("clc");
    WRITE("lda %s_byte,y", name);
    WRITE("adc z:chests_bit");
    WRITE("tax");
    WRITE("lda a:chests_state,x");
    WRITE("and %s_mask,y", name);
    WRITE("beq :+ ; the section is not marked");
    WRITE("lda z:chests_bit+1");
    WRITE("ora %s_tiles,y", name);
    WRITE("sta z:chests_bit+1");
    emitter_label(&writer->emitter, "");
    return true;
}

static void write_chest_bitmaps(RoutineWriter *writer) {
    const uint32_t tiles = shape_level_tiles(writer->shape);
    const uint32_t size = writer->shape.levels * writer->level_bytes;
    memset(writer->values, 0, size * sizeof *writer->values);
    for (uint32_t tile = 0; tile < shape_tiles(writer->shape); tile++) {
        if (map_has_chest(writer->map, tile)) {
            writer->values[tile / tiles * writer->level_bytes + tile % tiles / 8] |= 1U << tile % tiles % 8;
        }
    }
    writer_table(writer, "chests_bitmaps", "", size, 0);
}

void section_write_enter(RoutineWriter *writer) {
    if (writer->scheme != SCHEME_SECTION) {
        return;
    }
    write_chest_bitmaps(writer);
    WRITE("tax");
    writer_fill_steps(writer, writer->shape.levels, 0, writer->level_bytes);
    writer_point_into(writer, "chests_bitmaps", "chests_bitmap", writer->shape.levels);
    writer_fill_steps(writer, writer->shape.levels, writer->level_bytes, writer->section_bytes);
    writer_table(writer, "chests_marks", "", writer->shape.levels, 0);
    WRITE("lda chests_marks,x");
    WRITE("sta z:chests_bit ; where this level's section bits are");
    WRITE("ldy #%u", writer->level_bytes);
    emitter_loop(&writer->emitter, "@byte", writer->level_bytes);
    WRITE("dey");
    WRITE("lda #0");
    WRITE("sta z:chests_bit+1");
    for (uint32_t nth = 0; gather_section(writer, nth);) {
        nth++;
    }
    WRITE("lda z:chests_bit+1");
    WRITE("and (chests_pointer),y");
    WRITE("sta a:chests_state,y");
    WRITE("tya");
    WRITE("beq @done");
    emitter_repeat(&writer->emitter, "jmp @byte");
    emitter_label(&writer->emitter, "@done");
}

void section_write_mark(RoutineWriter *writer) {
    const MapShape shape = writer->shape;
    for (uint32_t x = 0; x < shape.width; x++) {
        writer->values[x] = shape_section_at(shape, x, 0);
    }
    writer_table(writer, "chests_section_columns", "", shape.width, 0);
    WRITE("pla");
    WRITE("tay");
    WRITE("pla");
    WRITE("tax");
    WRITE("lda chests_section_columns,x");
    WRITE("sta z:chests_bit");
    WRITE("lda #0");
    WRITE("sta z:chests_bit+1");
    WRITE("pla");
    WRITE("tax");
    writer_fill_steps(writer, shape.levels, 8 * writer->level_bytes, 8 * writer->section_bytes);
    writer_add_entry(writer, "chests_section_levels", 'x', shape.levels);
    for (uint32_t y = 0; y < shape.height; y++) {
        writer->values[y] = shape_section_at(shape, 0, y);
    }
    writer_add_entry(writer, "chests_section_rows", 'y', shape.height);
    emitter_call(&writer->emitter, "chests_point", writer->point_cycles);
    writer_set_bit(writer);
}
