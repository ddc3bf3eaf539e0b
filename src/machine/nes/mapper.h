// Cartridge boards. Each is one file in mappers/, keeps its registers from ROW_MAPPER on, and says what the
// CPU and PPU see through the calls below.
#pragma once

#include "machine/nes/lane.h"

// FCEUX and QuickNES give some boards RAM, or none, whatever the header says.
typedef enum { BOARD_RAM_NEVER, BOARD_RAM_ALWAYS, BOARD_RAM_BY_HEADER } BoardRam;

struct Mapper {
    uint16_t number;
    const char *name;
    uint32_t bank_size;   // the unit in which PRG is switched; all 32 KiB if it is not
    uint32_t fixed_banks; // how many of the last ones stay at the top of memory, as the board powers on
    BoardRam fceux_ram;
    BoardRam quicknes_ram;
    uint32_t least_chr_ram;
    bool ignores_second_write; // of a read-modify-write instruction

    // Any of these may be NULL. Before power_on, the first 16 KiB and the last are mapped, with CHR in order.
    void (*power_on)(Lane *lane);
    void (*write)(Lane *lane);                     // to $8000-$FFFF
    void (*fetched)(Lane *lane, uint32_t address); // by the PPU
    void (*clock_counter)(Lane *lane, int32_t clocks);
    int32_t (*clocks_until_irq)(Lane *lane); // 0 for never
};

extern const Mapper mapper_nrom, mapper_mmc1, mapper_uxrom, mapper_cnrom, mapper_mmc3, mapper_axrom,
    mapper_mmc2, mapper_color_dreams, mapper_unrom512, mapper_gxrom;

// NULL if that board is not emulated.
const Mapper *mapper_find(uint16_t number);
// For messages.
extern const char mapper_numbers[];

void mapper_power_on(Lane *lane);

// These map `size` bytes at `address`. Banks are in units of `size`, and wrap; -1 is the last.
void mapper_map_prg(Lane *lane, uint32_t address, uint32_t size, int32_t bank);
void mapper_map_chr(Lane *lane, uint32_t address, uint32_t size, uint32_t bank);
// For `fetched`, which runs while the screen is catching up.
void mapper_map_chr_now(Lane *lane, uint32_t address, uint32_t size, uint32_t bank);

// `bank` may have CART_RAM_ flags.
void mapper_map_ram(Lane *lane, uint32_t bank);
void mapper_mirror(Lane *lane, Mirroring mirroring);

// The written value, fought over with the ROM on boards whose header says that they have bus conflicts.
uint8_t mapper_latched_value(Lane *lane);
