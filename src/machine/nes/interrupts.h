// The CPU's stops. It runs freely until ROW_DUE, and then asks here what to do.
#pragma once

#include "machine/nes/lane.h"

enum { ENTRY_CYCLES = 7 };

typedef enum {
    STOP_RUN_ON,
    STOP_NMI, // after these three, ask again if the lane is still due
    STOP_IRQ,
    STOP_HIJACK,    // an NMI came before the last entry had read its vector, and takes that entry over
    STOP_ROLL_OVER, // finish the screen, call interrupts_roll_over(), then ask again
    STOP_STEP_OVER,
} StopOutcome;

// The lane's value is its flags. Spends the time of any entry, and works out the next stop.
StopOutcome interrupts_service(Lane *lane);
// Starts the frame's clock again.
void interrupts_roll_over(Lane *lane);

// For after a change to anything that decides when an interrupt comes or the frame ends.
void interrupts_reschedule(Lane *lane);
void interrupts_raise(Lane *lane, uint8_t line, int32_t at);
// The second reschedules too. The first returns whether the line was raised.
static inline bool interrupts_lower(Lane *lane, uint8_t line) {
    return lane_change(lane, ROW_IRQ_LINES, lane_get(lane, ROW_IRQ_LINES) & ~(uint32_t)line);
}
void interrupts_acknowledge(Lane *lane, uint8_t line);

// Raises the board's IRQ if it has come.
void interrupts_catch_up_board(Lane *lane);

// Halts the CPU for an OAM DMA that this instruction starts.
void interrupts_halt_for_dma(Lane *lane);

// The real CPU acts on what its lines showed before the last cycle of an instruction.
static inline int32_t interrupts_irq_lag(const Lane *lane) {
    return lane->nes->timing.cycle_exact ? 2 : 0;
}

static inline bool interrupts_is_odd_cycle(Lane *lane, int32_t cycle) {
    return (cycle ^ lane_get(lane, ROW_CYCLE_PARITY)) & 1;
}
