// Frozen bytes of RAM, and Game Genie codes.
#pragma once

#include "base/text.h"

typedef struct Nes Nes;

enum { CHEAT_LIMIT = 64, CHEAT_ANY_BYTE = -1, CHEAT_TEXT_SIZE = 16 };

typedef struct {
    uint16_t address;
    uint8_t value;
    int16_t replaces; // in ROM: only this byte, or CHEAT_ANY_BYTE
    char text[CHEAT_TEXT_SIZE];
} Cheat;

// A zeroed set is empty.
typedef struct {
    Cheat items[CHEAT_LIMIT];
    size_t count;
} Cheats;

// Six or eight letters.
bool cheats_add_genie(Cheats *cheats, Span code, Error *error);
bool cheats_add_freeze(Cheats *cheats, uint32_t address, uint8_t value, Error *error);

static inline bool cheat_is_in_rom(const Cheat *cheat) {
    return cheat->address >= 0x8000;
}

// Changes a console's own copy of PRG, at power-on.
void cheats_patch_rom(const Cheats *cheats, Nes *nes);
