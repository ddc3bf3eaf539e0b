// At a stop: what the code just before and just after the program counter does.
#pragma once

#include "machine/nes/lane.h"
#include "machine/nes/opcodes.h"

enum { MOST_EXTRA_CYCLES = 2, LONGEST_INSTRUCTION = 7 };

// The cycles that the last instruction spent on a taken branch or on crossing a page.
int32_t last_instruction_extra_cycles(Lane *lane);
bool last_instruction_started_dma(Lane *lane);

const Opcode *nearby_opcode(Lane *lane, uint16_t address);

// The fewest cycles in which the code at `address` can have written a byte, whichever way it branches. Any
// number over LONGEST_INSTRUCTION only says that it is more.
int32_t nearby_cycles_to_write(Lane *lane, uint16_t address);
