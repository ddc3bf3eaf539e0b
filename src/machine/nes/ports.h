// The ways in which the CPU calls on the chips. All have the same shape, so that wide/chips.h can run any of
// them.
#pragma once

#include "machine/nes/lane.h"

uint8_t port_read(Lane *lane);
uint8_t port_read_board(Lane *lane);
uint8_t port_write(Lane *lane);
// For a read of a pad or of the open bus. Gives the HALT_ flags of dmc.h.
uint8_t port_halt_read(Lane *lane);
// Halts the CPU. True if the copy is the usual one, of all of OAM in order.
uint8_t port_start_dma(Lane *lane);

// At a stop. The first gives a StopOutcome.
uint8_t port_service_events(Lane *lane);
uint8_t port_finish_hit(Lane *lane);
uint8_t port_finish_screen(Lane *lane);
uint8_t port_roll_over(Lane *lane);
