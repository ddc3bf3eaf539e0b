// The CPU's stops. It runs freely until ROW_DUE, and then asks here what to do.
#pragma once

#include "nes/lane.h"

typedef enum {
    STOP_RUN_ON,
    STOP_ROLL_OVER, // call ppu_finish_frame() and interrupts_roll_over(), then ask again
    STOP_STEP_OVER,
} StopOutcome;

// Takes any interrupt that is due, and sets ROW_DUE.
StopOutcome interrupts_attend(Lane *lane);
// Starts the frame's clock again.
void interrupts_roll_over(Lane *lane);

// For after a change to anything that decides when an interrupt comes or the frame ends.
void interrupts_reschedule(Lane *lane);
void interrupts_raise(Lane *lane, uint8_t line, int32_t at);
void interrupts_acknowledge(Lane *lane, uint8_t line);

// Halts the CPU for an OAM DMA that this instruction starts.
void interrupts_halt_for_dma(Lane *lane);

void interrupts_push(Lane *lane, int32_t value);
void interrupts_jump_through(Lane *lane, uint16_t vector);

static inline bool interrupts_is_odd_cycle(Lane *lane, int32_t cycle) {
    return (cycle ^ lane_get(lane, ROW_CYCLE_PARITY)) & 1;
}
