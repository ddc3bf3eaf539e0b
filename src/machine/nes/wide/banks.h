// What the running lanes see from $6000 up. Each lane's banks are in its rows; the Cpu caches those on which
// all running lanes agree. Lanes with different banks still run together until one of them is used, which
// keeps a game in one group while it runs from its fixed bank.
#pragma once

#include "machine/nes/wide/cpu.h"

enum { FIRST_BANKED_PAGE = 3, ADDRESS_PAGES = 8 };

// `page` counts in 8 KiB of the address space.
INLINE const Vec *banks_row(const Cpu *cpu, uint32_t page) {
    return &cpu->rows[page == FIRST_BANKED_PAGE ? ROW_CART_RAM_BANK : ROW_PRG_BANKS + page - 4];
}

// The lanes among `lanes` that see the same memory at `address` as the first of them.
INLINE LaneSet banks_like_first(const Cpu *cpu, uint32_t address, LaneSet lanes) {
    return cpu->banks_vary && address >> 13 >= FIRST_BANKED_PAGE
               ? like_first(banks_row(cpu, address >> 13), lanes)
               : lanes;
}

INLINE const uint8_t *banks_rom(const Cpu *cpu, uint32_t page, uint32_t lane) {
    return cpu->nes->prg + (size_t)vec_lane(banks_row(cpu, page), lane) * PRG_PAGE;
}

// The first row of a lane's cartridge RAM, or 0 if it is switched off.
INLINE uint32_t banks_ram(const Cpu *cpu, bool writing, uint32_t lane) {
    const uint32_t bank = vec_lane(banks_row(cpu, FIRST_BANKED_PAGE), lane);
    const uint32_t barred = CART_RAM_OFF | (writing ? CART_RAM_READ_ONLY : 0);
    return bank & barred ? 0 : cpu->nes->cart_ram_row + (bank & CART_RAM_BANK) * PRG_PAGE;
}

// Caches the banks that `lanes` agree on, and returns whether that is all of them.
INLINE bool banks_cache(Cpu *cpu, LaneSet lanes) {
    const uint32_t leader = first_lane(lanes);
    bool all_agree = like_first(banks_row(cpu, FIRST_BANKED_PAGE), lanes) == lanes;
    cpu->ram_rows[false] = all_agree ? banks_ram(cpu, false, leader) : 0;
    cpu->ram_rows[true] = all_agree ? banks_ram(cpu, true, leader) : 0;
    _Pragma("GCC unroll 4") for (uint32_t page = FIRST_BANKED_PAGE + 1; page < ADDRESS_PAGES; page++) {
        const bool agree = like_first(banks_row(cpu, page), lanes) == lanes;
        cpu->pages[page] = agree ? banks_rom(cpu, page, leader) : NULL;
        all_agree &= agree;
    }
    return all_agree;
}

OUT_OF_LINE void banks_cache_running(Cpu *cpu) {
    banks_cache(cpu, cpu->lanes);
}

// For after the running lanes have changed.
INLINE void banks_follow_lanes(Cpu *cpu) {
    if (LANES > 1 && cpu->banks_vary) {
        banks_cache_running(cpu);
    }
}

// For after a bank switch.
OUT_OF_LINE void banks_review(Cpu *cpu) {
    cpu->remapped = false;
    cpu->banks_vary = !banks_cache(cpu, cpu->run->active);
    if (cpu->lanes != 0) {
        banks_follow_lanes(cpu);
    }
}
