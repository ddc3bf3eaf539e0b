#include "workbench/code/banks.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"
#include "machine/nes/mapper.h"

enum { MOST_WINDOWS = CPU_WINDOWS };
enum { MAPPER_UXROM = 2 };
enum { NO_BANK = -1, NEAR = 256, USUAL_PLACE_VOTES = 3, LOGGED_VOTES = 1000 };

static uint32_t window_count(const Banks *banks) {
    return (ADDRESS_END - banks->start) / banks->size;
}

static uint32_t window_of(const Banks *banks, uint32_t address) {
    return (address - banks->start) / banks->size;
}

// A board that the core lacks is taken to be of the commonest kind: 16 KiB banks, the last one fixed.
Banks banks_measure(const Rom *rom) {
    const Mapper *known = mapper_find(rom->mapper);
    const Mapper *mapper = known ? known : mapper_find(MAPPER_UXROM);
    Banks banks = {.start = mapper_rom_start(mapper), .size = mapper->bank_size};
    while (rom->prg_size % banks.size != 0) {
        banks.size /= 2;
    }
    banks.count = rom->prg_size / banks.size;
    // With no more than fits in the address space, there is nothing to switch.
    banks.first_fixed = rom->prg_size <= ADDRESS_END - ROM_START ? 0 : banks.count - mapper->fixed_banks;
    return banks;
}

// A jump that lands near itself in one window is strong evidence that the bank was built for that window.
static uint32_t vote_for_window(const Banks *banks, const CodeLog *log, uint32_t bank, uint32_t usual) {
    const uint8_t *bytes = log->rom->prg + (size_t)bank * banks->size;
    const uint16_t *flags = log->flags + (size_t)bank * banks->size;
    uint32_t votes[MOST_WINDOWS] = {0};
    votes[usual] = USUAL_PLACE_VOTES;
    for (uint32_t at = 0; at + 3 <= banks->size; at++) {
        if (flags[at] & LOG_HAS_WINDOW && code_log_window_start(flags[at]) >= banks->start) {
            votes[window_of(banks, code_log_window_start(flags[at]))] +=
                flags[at] & LOG_CODE ? LOGGED_VOTES : 1;
        }
        const Opcode *opcode = &opcodes[bytes[at]];
        if (opcode->operation == OP_JMP && opcode->mode == MODE_ABSOLUTE) {
            const uint32_t target = instruction_operand(bytes + at, 0);
            if (target >= banks->start && abs((int32_t)(target % banks->size) - (int32_t)at) < NEAR) {
                votes[window_of(banks, target)]++;
            }
        }
    }
    uint32_t best = usual;
    for (uint32_t window = 0; window < window_count(banks); window++) {
        best = votes[window] > votes[best] ? window : best;
    }
    return best;
}

static uint32_t choose_window(const Banks *banks, const CodeLog *log, uint32_t bank) {
    const uint32_t windows = window_count(banks);
    if (banks->count == 1) {
        // A small ROM shows in every window; its reset vector says which it was built for.
        const uint32_t reset_page = log->rom->prg[banks->size - 3];
        return window_of(banks, reset_page << 8 | ROM_START);
    }
    if (bank == banks->count - 1) {
        return windows - 1;
    }
    const uint32_t from_end = banks->count - bank;
    return vote_for_window(banks, log, bank,
                           bank >= banks->first_fixed && from_end <= windows ? windows - from_end
                                                                             : window_of(banks, ROM_START));
}

// The bank that is always in a window, or the only one that is built for it.
static int32_t sole_bank(const Banks *banks, uint32_t window) {
    int32_t found = NO_BANK;
    for (uint32_t bank = banks->count; bank-- > 0;) {
        if (window_of(banks, banks->origins[bank]) == window) {
            if (bank >= banks->first_fixed || found != NO_BANK) {
                return found == NO_BANK ? (int32_t)bank : NO_BANK;
            }
            found = (int32_t)bank;
        }
    }
    return found;
}

static void find_neighbours(Banks *banks) {
    const uint32_t windows = window_count(banks);
    int32_t seen[MOST_WINDOWS] = {0};
    for (uint32_t window = 0; window < windows && banks->count > 1; window++) {
        seen[window] = sole_bank(banks, window);
    }
    for (uint32_t bank = banks->count; bank-- > 0;) {
        const uint32_t own = window_of(banks, banks->origins[bank]);
        // Where several banks hold vectors, as on a 512 KiB MMC1 board, each serves those before it.
        seen[windows - 1] = own == windows - 1 ? (int32_t)bank : seen[windows - 1];
        for (uint32_t window = 0; window < windows; window++) {
            banks->neighbours[bank * MOST_WINDOWS + window] = window == own ? (int32_t)bank : seen[window];
        }
    }
}

bool banks_place(Banks *banks, const CodeLog *log, Error *error) {
    *banks = banks_measure(log->rom);
    banks->origins = memory_new(banks->count, sizeof *banks->origins, error);
    banks->neighbours = memory_new((size_t)banks->count * MOST_WINDOWS, sizeof *banks->neighbours, error);
    if (!banks->origins || !banks->neighbours) {
        banks_free(banks);
        return false;
    }
    for (uint32_t bank = 0; bank < banks->count; bank++) {
        banks->origins[bank] = (uint16_t)(banks->start + choose_window(banks, log, bank) * banks->size);
    }
    find_neighbours(banks);
    return true;
}

void banks_free(Banks *banks) {
    free(banks->origins);
    free(banks->neighbours);
    *banks = (Banks){0};
}

int32_t banks_offset_in(const Banks *banks, uint32_t bank, uint32_t address) {
    const uint32_t within = address - banks->origins[bank];
    return within < banks->size ? (int32_t)(bank * banks->size + within) : NOT_IN_ROM;
}

int32_t banks_resolve(const Banks *banks, uint32_t from, uint32_t address) {
    if (address < banks->start || address >= ADDRESS_END) {
        return NOT_IN_ROM;
    }
    const int32_t bank = banks->neighbours[from / banks->size * MOST_WINDOWS + window_of(banks, address)];
    return bank == NO_BANK ? NOT_IN_ROM : (int32_t)((uint32_t)bank * banks->size + address % banks->size);
}

void banks_complete_log(const Banks *banks, CodeLog *log) {
    for (uint32_t offset = 0; offset < log->rom->prg_size; offset++) {
        if ((log->flags[offset] & (LOG_CODE | LOG_DATA)) && !(log->flags[offset] & LOG_HAS_WINDOW)) {
            log->flags[offset] |= code_log_window_of(banks_address(banks, offset));
        }
    }
}
