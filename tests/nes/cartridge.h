// Cartridges made in memory, and machines to run them on.
#pragma once

#include "machine/nes_machine.h"
#include "support/support.h"

typedef struct {
    uint8_t mapper;
    uint32_t prg_size;
    uint32_t chr_size;
    bool battery;
} Board;

// `contents` is PRG and then CHR.
Rom cartridge_make(Board board, const uint8_t *contents);

// Assembles a program with ca65 at $E000, in the last 8 KiB of every 32. It defines `reset`, and may define
// `nmi` and `irq`. Every other byte of PRG is the number of its 8 KiB page, and of CHR that of its 1 KiB
// page.
Rom cartridge_assemble(Board board, const char *source);

Machine *machine_for(const NesSetup *setup, uint32_t lanes);
void run_frames(Machine *machine, Input input, size_t frames);

// Fails with the first row in which a lane of `wide` differs from the only lane of `single`.
void assert_same_state(const Machine *wide, uint32_t lane, const Machine *single, const char *where);
