// The cartridge as the chosen emulator takes it, which is not always as the header says.
#pragma once

#include "machine/nes/setup.h"

typedef enum {
    EXTRA_CLOCK_NONE,
    EXTRA_CLOCK_BEFORE_PICTURE, // FCEUX clocks the scanline counter twice there
    EXTRA_CLOCK_AT_LINE_238,
} ExtraClock;

typedef struct {
    uint16_t mapper;
    uint8_t submapper;
    Mirroring mirroring;
    bool fixed_mirroring; // the mapper cannot change it
    uint32_t ram_size;
    bool ram_known; // by the dump's checksum, so that it overrules what the board usually has
    ExtraClock extra_clock;
} Cartridge;

Cartridge cartridge_identify(const Rom *rom, Emulator emulator);
