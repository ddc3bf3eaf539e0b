// 6502 source for ca65 that keeps count of its own bytes and cycles as it is written.
//
// The cycle count is a bound that holds wherever code and data are placed: every indexed read is taken to
// cross a page, and so is the branch that closes a loop. Any other branch counts as not taken, so write the
// longest path as the one that falls through.
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer code;
    Buffer tables;
    uint32_t code_bytes;
    uint32_t table_bytes;
    uint32_t cycles; // since the routine began
    uint32_t times;  // how often the instructions now being written run at worst
} Emitter;

// `name` is the label; the comment goes above it.
void emitter_routine(Emitter *emitter, const char *name, const char *comment);
void emitter_label(Emitter *emitter, const char *name);
// One instruction, with any comment after a semicolon. An operand that begins `z:` is in the zero page.
void emitter_write(Emitter *emitter, const char *format, ...) PRINTF_LIKE(2, 3);
void emitter_call(Emitter *emitter, const char *name, uint32_t cycles);

void emitter_loop(Emitter *emitter, const char *label, uint32_t times);
// `instruction` goes back to the loop's label.
void emitter_repeat(Emitter *emitter, const char *instruction);

// One byte of each value: the low one if `shift` is 0, the high one if it is 8.
void emitter_table(Emitter *emitter, const char *name, const uint32_t *values, size_t count, uint32_t shift);
void emitter_free(Emitter *emitter);
