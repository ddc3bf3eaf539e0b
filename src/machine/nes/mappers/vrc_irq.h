// The IRQ of Konami's VRC4, VRC6 and VRC7. Its counter goes up on every cycle, or on every 113 2/3, which is
// a line.
#pragma once

#include "machine/nes/cycle_counter.h"

enum { VRC_IRQ_FIRST_ROW = ROW_MAPPER + MAPPER_ROWS - 5 };

// Sets the bits of `mask` in the value that is reloaded.
void vrc_irq_write_reload(Lane *lane, uint32_t mask, uint32_t value);
// FCEUX's VRC4 reloads the counter even when this disables it.
void vrc_irq_write_control(Lane *lane, bool is_vrc4);
void vrc_irq_acknowledge(Lane *lane);

void vrc_irq_clock(Lane *lane, int32_t clocks);
int32_t vrc_irq_clocks_left(Lane *lane);

#define VRC_IRQ .irq = &cycle_counter, .clock_counter = vrc_irq_clock, .clocks_until_irq = vrc_irq_clocks_left
