#include "machine/nes/mapper.h"

#include <assert.h>

#include "machine/nes/screen.h"

// Each family's array ends with an entry that has no name.
#define FAMILY(name) extern const Mapper mappers_##name[];
#include "machine/nes/mappers/list.def"
#undef FAMILY

static bool fits(const Mapper *mapper, const Cartridge *cartridge, uint32_t emulators, bool battery) {
    return mapper->number == cartridge->mapper && (!mapper->only_in || mapper->only_in & emulators) &&
           (!mapper->only_submapper || mapper->only_submapper == cartridge->submapper) &&
           (!mapper->has_flash || battery);
}

static const Mapper *first_fit(const Cartridge *cartridge, uint32_t emulators, bool battery) {
    static const Mapper *const families[] = {
#define FAMILY(name) mappers_##name,
#include "machine/nes/mappers/list.def"
#undef FAMILY
    };
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const Mapper *mapper = families[i]; mapper->name; mapper++) {
            if (fits(mapper, cartridge, emulators, battery)) {
                return mapper;
            }
        }
    }
    return NULL;
}

const Mapper *mapper_find(uint16_t number) {
    return first_fit(&(Cartridge){.mapper = number}, IN_CONSOLE, false);
}

const Mapper *mapper_choose(const Cartridge *cartridge, const NesSetup *setup) {
    return first_fit(cartridge, 1U << setup->emulator, setup->rom->battery);
}

static void put_video_page(Lane *lane, uint32_t window, uint32_t page) {
    lane_put(lane, ROW_VIDEO_PAGES + window, page);
    if (lane->nes->free_video) {
        lane_put(lane, ROW_VIDEO_PAGES_HIGH + window, page >> 8);
    }
}

static uint32_t mirrored_page(Mirroring mirroring, uint32_t quarter) {
    static const uint8_t tables[][4] = {[MIRROR_HORIZONTAL] = {0, 0, 1, 1},
                                        [MIRROR_VERTICAL] = {0, 1, 0, 1},
                                        [MIRROR_FIRST] = {0, 0, 0, 0},
                                        [MIRROR_SECOND] = {1, 1, 1, 1},
                                        [MIRROR_FOUR_SCREEN] = {0, 1, 2, 3}};
    return VIDEO_RAM | tables[mirroring][quarter];
}

void mapper_power_on(Lane *lane) {
    const Nes *nes = lane->nes;
    for (uint32_t row = ROW_MAPPER; row < ROW_MAPPER + MAPPER_ROWS; row++) {
        lane_change(lane, row, 0);
    }
    mapper_map_prg(lane, 0x8000, 0x4000, 0);
    const bool all_switches = nes->mapper->bank_size == 0x8000 && nes->mapper->fixed_banks == 0;
    mapper_map_prg(lane, 0xC000, 0x4000, all_switches ? 1 : -1);
    mapper_map_ram(lane, 0);
    for (uint32_t window = 0; window < VIDEO_WINDOWS; window++) {
        put_video_page(lane, window,
                       window < FIRST_NAMETABLE_WINDOW
                           ? mapper_chr_page(lane, window)
                           : mirrored_page(nes->cartridge.mirroring, window - FIRST_NAMETABLE_WINDOW));
    }
    lane_put_word(lane, ROW_COUNTED_TO, nes->mapper->irq ? lane->start : 0);
    if (nes->mapper->power_on) {
        nes->mapper->power_on(lane);
    }
}

static uint32_t wrap(uint32_t page, uint32_t pages) {
    assert(pages > 0);
    return page < pages ? page : page % pages;
}

void mapper_map_prg(Lane *lane, uint32_t address, uint32_t size, int32_t bank) {
    const uint32_t pages = lane->nes->prg_pages;
    const uint32_t count = size / PRG_PAGE;
    const uint32_t first =
        (uint32_t)(bank < 0 ? bank * (int32_t)count + 4 * (int32_t)pages : bank * (int32_t)count);
    for (uint32_t i = 0; i < count; i++) {
        lane_put(lane, page_row(address / PRG_PAGE + i), wrap(first + i, pages));
    }
    lane->remapped = true;
}

void mapper_fill_prg(Lane *lane, uint32_t end, uint32_t size) {
    for (uint32_t address = 0x8000; address < end; address += size) {
        mapper_map_prg(lane, address, size, 0);
    }
}

void mapper_map_ram_at(Lane *lane, uint32_t address, uint32_t bank) {
    const uint32_t pages = lane->nes->cart_ram_pages;
    const uint32_t mapping =
        pages > 0 ? wrap(bank & CART_RAM_BANK, pages) | (bank & (CART_RAM_OFF | CART_RAM_READ_ONLY))
                  : CART_RAM_OFF;
    lane->remapped |= lane_change(lane, page_row(address / PRG_PAGE), PAGE_RAM | mapping);
}

void mapper_map_ram(Lane *lane, uint32_t bank) {
    mapper_map_ram_at(lane, 0x6000, bank);
}

void mapper_write_ram(Lane *lane) {
    if (lane->nes->cart_ram_pages > 0) {
        lane_copy_value(lane, lane->nes->cart_ram_row + lane->address % PRG_PAGE);
    }
}

uint32_t mapper_chr_page(const Lane *lane, uint32_t bank) {
    return lane->nes->first_chr_page + wrap(bank, lane->nes->chr_pages);
}

void mapper_map_video(Lane *lane, uint32_t address, uint32_t page) {
    if (vram_page(lane, address) != page) {
        screen_catch_up(lane);
        put_video_page(lane, vram_window(address), page);
    }
}

void mapper_map_chr(Lane *lane, uint32_t address, uint32_t size, uint32_t bank) {
    const uint32_t count = size / CHR_PAGE;
    bool caught_up = false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t page = mapper_chr_page(lane, bank * count + i);
        if (!caught_up && vram_page(lane, address % 0x2000 + i * CHR_PAGE) != page) {
            screen_catch_up(lane);
            caught_up = true;
        }
        if (caught_up) {
            put_video_page(lane, address / CHR_PAGE + i, page);
        }
    }
}

void mapper_fill_chr(Lane *lane, uint32_t size) {
    for (uint32_t address = 0; address < 0x2000; address += size) {
        mapper_map_chr(lane, address, size, 0);
    }
}

void mapper_map_nametable(Lane *lane, uint32_t quarter, uint32_t page) {
    mapper_map_video(lane, 0x2000 + quarter * CHR_PAGE, page);
}

void mapper_mirror(Lane *lane, Mirroring mirroring) {
    for (uint32_t quarter = 0; quarter < 4 && !lane->nes->cartridge.fixed_mirroring; quarter++) {
        mapper_map_nametable(lane, quarter, mirrored_page(mirroring, quarter));
    }
}

void mapper_mirror_by_code(Lane *lane, uint32_t code) {
    static const Mirroring mirrorings[] = {MIRROR_VERTICAL, MIRROR_HORIZONTAL, MIRROR_FIRST, MIRROR_SECOND};
    mapper_mirror(lane, mirrorings[code & 3]);
}

uint8_t mapper_latched_value(Lane *lane) {
    const bool fought = lane->nes->bus_conflicts && lane->address >= 0x8000;
    return lane_value(lane, fought ? lane_read_prg(lane, lane->address) : 0xFF);
}

uint8_t mapper_write_nibble(Lane *lane, uint32_t row, bool high) {
    const uint32_t nibble = lane_value(lane, 0x0F);
    const uint32_t value =
        high ? (lane_get(lane, row) & 0x0FU) | nibble << 4 : (lane_get(lane, row) & 0xF0U) | nibble;
    lane_put(lane, row, value);
    return (uint8_t)value;
}

uint8_t mapper_read_zeros_in_fceux(Lane *lane) {
    return lane->nes->timing.fceux && lane->address >= 0x6000 ? 0 : mapper_open_bus(lane);
}
