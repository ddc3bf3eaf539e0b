// All that decides how a cartridge runs, besides the inputs.
#pragma once

#include "machine/nes/rom.h"

// Whose timing to follow.
typedef enum {
    EMULATOR_CONSOLE,
    EMULATOR_FCEUX,
    EMULATOR_NESHAWK,
    EMULATOR_QUICKNES,
    EMULATOR_COUNT
} Emulator;

// Sets of them.
enum {
    IN_CONSOLE = 1 << EMULATOR_CONSOLE,
    IN_FCEUX = 1 << EMULATOR_FCEUX,
    IN_NESHAWK = 1 << EMULATOR_NESHAWK,
    IN_QUICKNES = 1 << EMULATOR_QUICKNES,
    IN_CYCLE_EXACT = IN_CONSOLE | IN_NESHAWK,
};

extern const char *const emulator_names[EMULATOR_COUNT];

typedef enum {
    RAM_FILL_USUAL, // what the emulator does unless told otherwise
    RAM_FILL_ONES,
    RAM_FILL_ZEROS,
    RAM_FILL_PATTERN,
} RamFill;

// It owns nothing: what it points at must outlive the machines that are made from it.
typedef struct {
    const Rom *rom;
    Emulator emulator;
    Region region;
    RamFill ram_fill;
    const uint8_t *ram_pattern; // repeated over RAM, for RAM_FILL_PATTERN
    uint32_t ram_pattern_size;
    const uint8_t *save_ram; // cartridge RAM at power-on; may be NULL
    uint32_t save_ram_size;
    bool four_score;
    bool unplugged[2];
    bool plain_port[2];    // with a Four Score: it is not on this port
    uint8_t port_bits[2];  // set in every read of $4016 and $4017, as by another device
    bool runs_idle_loops;  // instruction by instruction; only the speed differs
    bool compiles_at_once; // not only the code that is hot; likewise
} NesSetup;

bool nes_setups_equal(const NesSetup *a, const NesSetup *b);
