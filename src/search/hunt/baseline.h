// What a game's code does in normal play, as one movie shows it.
#pragma once

#include "workbench/code/log.h"

enum { CARTRIDGE_RAM = 0x6000, RAM_ADDRESSES = 0x8000, NO_LIMIT = 0x100 };

// How the code uses a byte of RAM.
enum { USE_READ = 1, USE_POINTER = 2 };

typedef struct {
    uint8_t lowest;
    uint8_t highest;
} IndexRange;

typedef struct {
    CodeLog log;
    IndexRange *indexes; // by offset in PRG, for the instructions that ran
    uint8_t uses[RAM_ADDRESSES];
    // Bytes that indexed instructions reach make a table, as far as their reaches overlap. 0 is none.
    uint16_t tables[RAM_ADDRESSES];
    uint16_t
        table_bases[RAM_ADDRESSES + 1]; // by table: the lowest address that an instruction indexes it from
    bool runs_page[RAM_ADDRESSES / 0x100];
    bool sprite_page[RAM_ADDRESSES / 0x100];
    uint8_t lowest_s;
    bool wraps_stack;
    bool uses_brk;
    bool uses_unofficial;
    bool reads_its_code; // as for a checksum, so that bytes which were read need not be data
} Baseline;

Baseline *baseline_learn(const Game *game, Error *error);
void baseline_free(Baseline *baseline);

static inline bool baseline_ran(const Baseline *baseline, int32_t offset) {
    return baseline->log.flags[offset] & LOG_START;
}

// Where in `runs_page` an address is. A game that has code in cartridge RAM loads whole overlays there, with
// their jump tables, so all of that counts as one page.
static inline uint32_t code_page_of(uint32_t address) {
    return (address < CARTRIDGE_RAM ? address : CARTRIDGE_RAM) >> 8;
}

// An instruction in ROM that indexes a fixed address, in one lane of a machine.
typedef struct {
    const Machine *machine;
    uint32_t lane;
    int32_t offset;
    const uint8_t *bytes;
} IndexedAccess;

uint32_t indexed_address(const uint8_t *bytes, uint32_t index);
// Whether with that index it writes to another variable than its table, or reads code as data.
bool baseline_leaves_table(const Baseline *baseline, const IndexedAccess *access, uint32_t index);
// Whether it is an opcode that this game would not use.
bool baseline_is_strange(const Baseline *baseline, uint8_t opcode);
// Whether the bytes from that offset on were read, and never ran.
bool baseline_is_data(const Baseline *baseline, int32_t offset);
bool wraps_stack(uint8_t opcode, uint8_t s);
