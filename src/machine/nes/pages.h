// The page tables: what the CPU sees from $6000 up, and what the PPU sees.
#pragma once

#include "machine/nes/console.h"
#include "machine/nes/state.h"

// A window is 8 KiB of the CPU's addresses. Its row holds a page of PRG, or PAGE_RAM with a bank of cartridge
// RAM and these flags. What is switched off is left to Mapper.read and Mapper.write.
enum { FIRST_BANKED_WINDOW = 3, FIRST_ROM_WINDOW = 4, ADDRESS_WINDOWS = 8 };
enum { PAGE_RAM = 0xE0, CART_RAM_BANK = 0x07, CART_RAM_OFF = 0x08, CART_RAM_READ_ONLY = 0x10 };

static inline uint32_t page_row(uint32_t window) {
    return ROW_CPU_PAGES + window - FIRST_BANKED_WINDOW;
}

// Where no RAM can be, PRG may have so many pages that it needs every value.
static inline bool page_is_rom(const Nes *nes, uint32_t window, uint32_t page) {
    return page < PAGE_RAM || (window >= FIRST_ROM_WINDOW && !nes->free_prg);
}

// The first row of a page that is not ROM, or 0 if it has one of the `barred` flags.
static inline uint32_t page_ram_row(const Nes *nes, uint32_t page, uint32_t barred) {
    return page & barred ? 0 : nes->cart_ram_row + (page & CART_RAM_BANK) * PRG_PAGE;
}

// A video page is 1 KiB of CHR ROM or, with VIDEO_RAM, of the rows from ROW_NAMETABLES on.
enum { VIDEO_PAGE = 0x3FFF, VIDEO_READ_ONLY = 0x4000, VIDEO_RAM = 0x8000 };
enum { FIRST_NAMETABLE_WINDOW = 8 };

static inline uint32_t video_page_at(uint32_t row) {
    return VIDEO_RAM | (row - ROW_NAMETABLES) / CHR_PAGE;
}
