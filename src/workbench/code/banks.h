// Where each bank of PRG sits in the CPU's address space, as far as that is known without running the game.
#pragma once

#include "workbench/code/log.h"

enum { ROM_START = 0x8000, ADDRESS_END = 0x10000 };

typedef struct {
    uint32_t start; // of the first window: ROM_START, or lower on a few boards
    uint32_t size;
    uint32_t count;
    uint32_t first_fixed; // from this bank on, they are always mapped
    uint16_t *origins;
    int32_t *neighbours; // for each bank and each window, the bank that code in the first finds there
} Banks;

// Only the sizes and counts, which need no freeing.
Banks banks_measure(const Rom *rom);
// Goes by the log where it tells, then by the jumps within each bank, then by the board.
bool banks_place(Banks *banks, const CodeLog *log, Error *error);
void banks_free(Banks *banks);

static inline uint16_t banks_address(const Banks *banks, uint32_t offset) {
    return (uint16_t)(banks->origins[offset / banks->size] + offset % banks->size);
}

// The offset in PRG of `address` in that bank, or NOT_IN_ROM if the bank sits elsewhere.
int32_t banks_offset_in(const Banks *banks, uint32_t bank, uint32_t address);

// The offset in PRG that the code at offset `from` means by `address`. NOT_IN_ROM if it is not ROM, or if
// it depends on which bank is switched in.
int32_t banks_resolve(const Banks *banks, uint32_t from, uint32_t address);

// The same, as the fixed code sees it.
static inline int32_t banks_resolve_fixed(const Banks *banks, uint32_t address) {
    return banks->first_fixed < banks->count ? banks_resolve(banks, banks->count * banks->size - 1, address)
                                             : NOT_IN_ROM;
}

// Says where each logged byte was seen, for those whose log did not: Mesen's has no such field.
void banks_complete_log(const Banks *banks, CodeLog *log);
