// Cartridge boards. Each family is one file in mappers/, named in mappers/list.def. A board keeps its
// registers from ROW_MAPPER on, and says what the CPU and PPU see through the calls below.
//
// Emulators disagree about most boards. Each target follows its own emulator, and `console` follows NesHawk
// except where a file asks for Timing.hardware.
#pragma once

#include "machine/nes/vram.h"

typedef enum {
    BOARD_RAM_USUAL, // none in FCEUX and QuickNES; otherwise by the header
    BOARD_RAM_NEVER,
    BOARD_RAM_ALWAYS,      // 8 KiB
    BOARD_RAM_IF_DECLARED, // 8 KiB, if a NES 2.0 header asks for any
    BOARD_RAM_BY_HEADER,
    BOARD_RAM_MOST, // 64 KiB, unless the size is known
} BoardRam;

// What FCEUX does at Power to cartridge RAM that has no battery.
typedef enum { FCEUX_KEEPS_RAM, FCEUX_CLEARS_RAM, FCEUX_STRIPES_RAM } FceuxPower;

// Memory inside the mapper, or an EEPROM. It lies at Nes.own_ram_row, and lasts as cartridge RAM does.
typedef struct {
    uint32_t size;
    uint16_t address; // where the CPU sees the first `shown` bytes
    uint16_t shown;
    bool lasts; // through Power, even with no battery
} OwnRam;

// How a board's IRQ follows the time. Nothing ticks.
typedef struct {
    void (*catch_up)(Lane *lane);                  // raises the IRQ if it has come
    int32_t (*next_irq)(Lane *lane);               // its cycle if no register changes, or NEVER
    void (*roll_over)(Lane *lane, int32_t cycles); // the frame's clock goes back so far
} IrqSource;

typedef struct Countdown Countdown; // mappers/countdown.h

struct Mapper {
    const char *name;
    uint16_t number;
    // Of several entries with one number, the first that fits is taken. Zero fits anything.
    uint8_t only_in; // IN_ flags
    uint8_t only_submapper;
    bool has_flash; // it fits only if the header has the battery bit

    bool rom_at_6000;     // it can put PRG there
    bool free_prg;        // it puts RAM, or nothing, from $8000 up
    bool free_video;      // it puts ROM among the nametables, or RAM among the patterns
    uint32_t bank_size;   // the unit in which PRG is switched; all 32 KiB if it is not
    uint32_t fixed_banks; // how many of the last ones stay at the top of memory, as the board powers on

    BoardRam ram;
    BoardRam fceux_ram;
    BoardRam quicknes_ram;
    FceuxPower fceux_power;
    OwnRam own_ram;
    uint32_t least_chr_ram;
    bool chr_ram_beside_rom;

    uint16_t first_port;           // from here on, accesses that reach no memory go to the board; 0 is $8000
    bool ignores_second_write;     // of a read-modify-write instruction
    uint8_t conflicts;             // IN_ flags: where a written value is fought over with the ROM
    uint8_t conflicts_if_declared; // likewise, for submapper 2
    uint8_t irq_delay;             // the cycles by which NesHawk holds back the board's IRQ

    // Any of the rest may be NULL. Before power_on, CHR is mapped in order, and of PRG the first 16 KiB and
    // the last, or the first 32 KiB if all of it switches at once.
    void (*power_on)(Lane *lane);
    void (*fceux_reset)(Lane *lane);
    void (*write)(Lane *lane);
    uint8_t (*read)(Lane *lane);

    const IrqSource *irq;
    // For line_counter.h and cycle_counter.h.
    void (*clock_counter)(Lane *lane, int32_t clocks);
    int32_t (*clocks_until_irq)(Lane *lane); // 0 for never
    Countdown (*countdown)(Lane *lane);

    // For boards on which a pattern's bank depends on more than its address.
    VideoPlace (*locate_pattern)(Lane *lane, const PatternFetch *fetch);
    int32_t (*tile_palette)(Lane *lane, uint32_t tile); // below 0 leaves it to the attribute table
    void (*see_address)(Lane *lane, uint32_t address);  // that the CPU has put on the PPU's bus
    // For those that switch when certain tiles are drawn: the lines up to `end` are over. While ROW_CROWDING
    // is not 0, ROW_SWITCHING_SPRITES marks the sprites on the screen whose tile is FIRST_SWITCHING_TILE or
    // more.
    void (*finish_lines)(Lane *lane, int32_t end);
};

enum { FIRST_SWITCHING_TILE = 0xFC };

// NULL if that board is not emulated. The first is for facts that hold in every emulator.
const Mapper *mapper_find(uint16_t number);
const Mapper *mapper_choose(const Cartridge *cartridge, const NesSetup *setup);

// The lowest address at which it can put PRG.
static inline uint32_t mapper_rom_start(const Mapper *mapper) {
    return mapper->rom_at_6000 ? 0x6000 : 0x8000;
}

static inline bool mapper_has_port(const Mapper *mapper, uint32_t address) {
    return address >= (mapper->first_port ? mapper->first_port : 0x8000U);
}

static inline VideoPlace mapper_locate_pattern(Lane *lane, PatternFetch fetch) {
    const Mapper *mapper = lane->nes->mapper;
    if (__builtin_expect(mapper->locate_pattern != NULL, 0)) {
        const PatternFetch copy = fetch; // so that other boards need not store it
        return mapper->locate_pattern(lane, &copy);
    }
    return vram_place(lane, fetch.address);
}

void mapper_power_on(Lane *lane);

// These map `size` bytes at `address`. Banks are in units of `size`, and wrap; -1 is the last.
void mapper_map_prg(Lane *lane, uint32_t address, uint32_t size, int32_t bank);
void mapper_map_chr(Lane *lane, uint32_t address, uint32_t size, uint32_t bank);
// The same bank in every window of that size: how most boards power on.
void mapper_fill_prg(Lane *lane, uint32_t end, uint32_t size);
void mapper_fill_chr(Lane *lane, uint32_t size);

// `bank` may have CART_RAM_ flags. The first is for $6000.
void mapper_map_ram(Lane *lane, uint32_t bank);
void mapper_map_ram_at(Lane *lane, uint32_t address, uint32_t bank);
// For a write to RAM that was mapped read-only, because some of its addresses are registers or are protected.
void mapper_write_ram(Lane *lane);

// Video pages (pages.h): a 1 KiB bank of CHR, and one of the console's two nametables.
uint32_t mapper_chr_page(const Lane *lane, uint32_t bank);
static inline uint32_t mapper_nametable_page(uint32_t table) {
    return VIDEO_RAM | (table & 1);
}
void mapper_map_video(Lane *lane, uint32_t address, uint32_t page);
void mapper_map_nametable(Lane *lane, uint32_t quarter, uint32_t page);
void mapper_mirror(Lane *lane, Mirroring mirroring);
// The commonest code for it: vertical, horizontal, first, second.
void mapper_mirror_by_code(Lane *lane, uint32_t code);

// The written value, after any bus conflict.
uint8_t mapper_latched_value(Lane *lane);
// Puts the value's low four bits in one half of a register, and returns the register.
uint8_t mapper_write_nibble(Lane *lane, uint32_t row, bool high);
// What a read gives where the board does not answer.
static inline uint8_t mapper_open_bus(Lane *lane) {
    return lane_value(lane, 0xFF);
}
// For Mapper.read. On some boards with no RAM, FCEUX gives 0 in its place.
uint8_t mapper_read_zeros_in_fceux(Lane *lane);
