// Writes the host's code for a block.
#pragma once

#include "machine/nes/compiler/registers.h"

enum { MOST_BLOCK_BYTES = BLOCK_STEPS * 256 };

// Writes a jump, of the given kind, that takes one of the block's exits.
typedef void ExitWriter(void *context, uint32_t exit, ZydisMnemonic jump);

// The allocator needs its host, its block and its assembler.
void emit_block(Allocator *allocator, ExitWriter *write_exit, void *context);
