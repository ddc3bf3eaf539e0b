#include "workbench/pack/writer.h"

#include <stdio.h>

void writer_table(RoutineWriter *writer, const char *name, const char *suffix, size_t count, uint32_t shift) {
    char label[64];
    snprintf(label, sizeof label, "%s%s", name, suffix);
    emitter_table(&writer->emitter, label, writer->values, count, shift);
}

void writer_add_entry(RoutineWriter *writer, const char *name, char index, size_t count) {
    writer_table(writer, name, "_low", count, 0);
    WRITE("clc");
    WRITE("lda z:chests_bit");
    WRITE("adc %s_low,%c", name, index);
    WRITE("sta z:chests_bit");
    WRITE("lda z:chests_bit+1");
    if (writer->values[count - 1] >= PAGE) {
        writer_table(writer, name, "_high", count, 8);
        WRITE("adc %s_high,%c", name, index);
    } else {
        WRITE("adc #0");
    }
    WRITE("sta z:chests_bit+1");
}

void writer_fill_steps(RoutineWriter *writer, size_t count, uint32_t first, uint32_t step) {
    for (uint32_t i = 0; i < count; i++) {
        writer->values[i] = first + i * step;
    }
}

void writer_point_into(RoutineWriter *writer, const char *table, const char *offsets, size_t count) {
    writer_table(writer, offsets, "_low", count, 0);
    writer_table(writer, offsets, "_high", count, 8);
    WRITE("clc");
    WRITE("lda %s_low,x", offsets);
    WRITE("adc #<%s", table);
    WRITE("sta z:chests_pointer");
    WRITE("lda %s_high,x", offsets);
    WRITE("adc #>%s", table);
    WRITE("sta z:chests_pointer+1");
}

void writer_set_bit(RoutineWriter *writer) {
    WRITE("ora (chests_pointer),y");
    WRITE("sta (chests_pointer),y");
}
