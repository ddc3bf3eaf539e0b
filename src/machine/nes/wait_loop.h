// Recognises loops that only wait, so that their passes can be counted instead of run.
//
// A wait loop is a short stretch of ROM that ends in a jump or branch to its own start. A straight pass
// through it reads only RAM, constants and at most one $2002, and takes nothing from the pass before, except
// that it may step one counter that nothing else in the loop reads. So once one whole pass has come back to
// the start, every later pass does the same, until an interrupt comes or $2002 changes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_WAIT_LOOP = 32 };

typedef enum { LOOP_UNSEEN, LOOP_WORKS, LOOP_WAITS } LoopVerdict;

typedef struct {
    int32_t cycles; // of one pass
    bool reads_status;
    int8_t counter_step;  // 1, -1, or 0 with no counter
    uint32_t counter_row; // in RAM, or ROW_X or ROW_Y
} WaitLoop;

// `code` holds the `size` bytes from `start` to the end of the closing instruction.
bool wait_loop_analyse(const uint8_t *code, uint16_t start, uint32_t size, WaitLoop *loop);
