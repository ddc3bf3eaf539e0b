// Turns the 6502 code at one address into a block.
#pragma once

#include "machine/nes/compiler/block.h"

enum { ADDRESSES = 0x10000 };
enum { CODE_IS_LABEL = 1, CODE_WAS_READ = 2, CODE_VARIES = 4 };

// What has been seen at each address, in whatever bank. It changes only the speed.
typedef struct {
    uint8_t heat[ADDRESSES];    // how often the interpreter has set out from it
    uint8_t pointed[ADDRESSES]; // the window that the pointer of the instruction before it last led to
    uint8_t flags[ADDRESSES];
    uint8_t bytes[ADDRESSES]; // of code in RAM, when it was last read
} CodeProfile;

// Tells apart the memories that code can be compiled from in an address's window. 0 if there is none.
uintptr_t translate_bank(const MemoryView *view, uint32_t pc);

// False if the first instruction is one for the interpreter.
bool translate(Block *block, CodeProfile *profile, const MemoryView *view, uint32_t pc, Context context);
