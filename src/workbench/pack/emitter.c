#include "workbench/pack/emitter.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "machine/nes/opcodes.h"

enum { COMMENT_COLUMN = 36, BYTES_A_LINE = 16 };

static Mode mode_of(Span operand) {
    if (operand.length == 0 || span_is(operand, "a")) {
        return operand.length == 0 ? MODE_IMPLIED : MODE_ACCUMULATOR;
    }
    if (operand.start[0] == '#' || operand.start[0] == '(') {
        return operand.start[0] == '#' ? MODE_IMMEDIATE : MODE_INDIRECT_Y;
    }
    if (strncmp(operand.start, "z:", 2) == 0) {
        return MODE_ZERO_PAGE;
    }
    span_cut(&operand, ',');
    return operand.length == 0 ? MODE_ABSOLUTE : span_is(operand, "x") ? MODE_ABSOLUTE_X : MODE_ABSOLUTE_Y;
}

static const Opcode *opcode_of(Span instruction) {
    const Span name = span_cut(&instruction, ' ');
    const Mode mode = mode_of(instruction);
    const Opcode *opcode = opcodes;
    while (!opcode->official || !span_is(name, opcode->name) ||
           (opcode->mode != mode && opcode->mode != MODE_RELATIVE)) {
        opcode++;
        assert(opcode < opcodes + COUNT_OF(opcodes));
    }
    return opcode;
}

void emitter_routine(Emitter *emitter, const char *name, const char *comment) {
    buffer_format(&emitter->code, "\n; %s\n", comment);
    emitter_label(emitter, name);
    emitter->cycles = 0;
    emitter->times = 1;
}

void emitter_label(Emitter *emitter, const char *name) {
    buffer_format(&emitter->code, "%s:\n", name);
}

void emitter_write(Emitter *emitter, const char *format, ...) {
    char line[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    Span comment = span_of(line);
    const Span instruction = span_trim(span_cut(&comment, ';'));
    buffer_format(&emitter->code, "    %-*.*s%s%.*s\n", comment.length > 0 ? COMMENT_COLUMN : 0,
                  SPAN_ARGS(instruction), comment.length > 0 ? ";" : "", SPAN_ARGS(comment));

    const Opcode *opcode = opcode_of(instruction);
    const bool indexed =
        opcode->mode == MODE_ABSOLUTE_X || opcode->mode == MODE_ABSOLUTE_Y || opcode->mode == MODE_INDIRECT_Y;
    emitter->code_bytes += mode_length(opcode->mode);
    emitter->cycles +=
        emitter->times * (opcode->cycles + (indexed && opcode_access(opcode) == ACCESS_READ ? 1U : 0U));
}

void emitter_call(Emitter *emitter, const char *name, uint32_t cycles) {
    emitter_write(emitter, "jsr %s", name);
    emitter->cycles += emitter->times * cycles;
}

void emitter_loop(Emitter *emitter, const char *label, uint32_t times) {
    emitter_label(emitter, label);
    emitter->times = times;
}

void emitter_repeat(Emitter *emitter, const char *instruction) {
    emitter_write(emitter, "%s", instruction);
    if (opcode_of(span_of(instruction))->mode == MODE_RELATIVE) {
        emitter->cycles += 2 * (emitter->times - 1);
    }
    emitter->times = 1;
}

void emitter_table(Emitter *emitter, const char *name, const uint32_t *values, size_t count, uint32_t shift) {
    buffer_format(&emitter->tables, "\n%s:", name);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&emitter->tables, "%s$%02X", i % BYTES_A_LINE == 0 ? "\n    .byte " : ",",
                      values[i] >> shift & 0xFF);
    }
    buffer_append_byte(&emitter->tables, '\n');
    emitter->table_bytes += (uint32_t)count;
}

void emitter_free(Emitter *emitter) {
    buffer_free(&emitter->code);
    buffer_free(&emitter->tables);
}
