// The MMC3's scanline counter, which Taito copied. It is that of the later, Sharp chips: it raises the IRQ on
// every clock that leaves it at zero.
#pragma once

#include "machine/nes/line_counter.h"

enum { MMC3_COUNTER = ROW_MAPPER + MAPPER_ROWS - 3, MMC3_RELOAD, MMC3_IRQ_ENABLED };

typedef enum { MMC3_SET_RELOAD, MMC3_RESTART, MMC3_DISABLE, MMC3_ENABLE } Mmc3IrqPort;

// The written value is taken with the bits of `inverted` flipped.
void mmc3_irq_write(Lane *lane, Mmc3IrqPort port, uint8_t inverted);
void mmc3_irq_clock(Lane *lane, int32_t clocks);
int32_t mmc3_irq_clocks_left(Lane *lane);

#define MMC3_IRQ                                                                                             \
    .irq = &line_counter, .clock_counter = mmc3_irq_clock, .clocks_until_irq = mmc3_irq_clocks_left
