// The MMC5's IRQ. It counts the starts of lines from the top of the picture, whichever pattern tables are in
// use.
#pragma once

#include "machine/nes/mapper.h"

enum { MMC5_IRQ_FIRST_ROW = ROW_MAPPER + MAPPER_ROWS - 4 };

extern const IrqSource mmc5_irq;

void mmc5_irq_write_line(Lane *lane);
void mmc5_irq_write_enable(Lane *lane);
uint8_t mmc5_irq_read_status(Lane *lane);
