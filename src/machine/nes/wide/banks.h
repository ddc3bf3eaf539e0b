// What the running lanes see from $6000 up. Each lane's banks are in its rows; the Cpu caches those on which
// all running lanes agree. Lanes with different banks still run together until one of them is used, which
// keeps a game in one group while it runs from its fixed bank.
#pragma once

#include "machine/nes/wide/cpu.h"

INLINE const Vec *banks_row(const Cpu *cpu, uint32_t window) {
    return &cpu->rows[page_row(window)];
}

// The lanes among `lanes` that see the same memory at `address` as the first of them.
INLINE LaneSet banks_like_first(const Cpu *cpu, uint32_t address, LaneSet lanes) {
    return cpu->banks_vary && address >> 13 >= FIRST_BANKED_WINDOW
               ? like_first(banks_row(cpu, address >> 13), lanes)
               : lanes;
}

// The ROM that a lane has in a window, or NULL.
INLINE const uint8_t *banks_rom(const Cpu *cpu, uint32_t window, uint32_t lane) {
    if (window < FIRST_BANKED_WINDOW) {
        return NULL;
    }
    const uint32_t page = vec_lane(banks_row(cpu, window), lane);
    return page_is_rom(cpu->nes, window, page) ? cpu->nes->prg + (size_t)page * PRG_PAGE : NULL;
}

// The first row of the cartridge RAM that it has there, or 0.
INLINE uint32_t banks_ram(const Cpu *cpu, uint32_t window, bool writing, uint32_t lane) {
    if (window < FIRST_BANKED_WINDOW) {
        return 0;
    }
    const uint32_t page = vec_lane(banks_row(cpu, window), lane);
    return page_is_rom(cpu->nes, window, page)
               ? 0
               : page_ram_row(cpu->nes, page, CART_RAM_OFF | (writing ? CART_RAM_READ_ONLY : 0));
}

// Caches a window's bank if `lanes` agree on it, and returns whether they do.
INLINE bool banks_cache_window(Cpu *cpu, uint32_t window, LaneSet lanes, bool only_rom) {
    const uint32_t leader = first_lane(lanes);
    const bool agree = like_first(banks_row(cpu, window), lanes) == lanes;
    if (only_rom) {
        cpu->pages[window] =
            agree ? cpu->nes->prg + (size_t)vec_lane(banks_row(cpu, window), leader) * PRG_PAGE : NULL;
    } else {
        cpu->pages[window] = agree ? banks_rom(cpu, window, leader) : NULL;
        cpu->ram_rows[false][window] = agree ? banks_ram(cpu, window, false, leader) : 0;
        cpu->ram_rows[true][window] = agree ? banks_ram(cpu, window, true, leader) : 0;
    }
    return agree;
}

// Caches the banks that `lanes` agree on, and returns whether that is all of them.
INLINE bool banks_cache(Cpu *cpu, LaneSet lanes) {
    bool all_agree = banks_cache_window(cpu, FIRST_BANKED_WINDOW, lanes, false);
    if (UNLIKELY(cpu->nes->free_prg)) {
        for (uint32_t window = FIRST_ROM_WINDOW; window < ADDRESS_WINDOWS; window++) {
            all_agree &= banks_cache_window(cpu, window, lanes, false);
        }
        return all_agree;
    }
    _Pragma("GCC unroll 4") for (uint32_t window = FIRST_ROM_WINDOW; window < ADDRESS_WINDOWS; window++) {
        all_agree &= banks_cache_window(cpu, window, lanes, true);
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
