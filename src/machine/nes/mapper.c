#include "machine/nes/mapper.h"

#include <assert.h>

#include "machine/nes/screen.h"

const char mapper_numbers[] = "0, 1, 2, 3, 4, 7, 9, 11, 30 and 66";

const Mapper *mapper_find(uint16_t number) {
    static const Mapper *const mappers[] = {
        &mapper_nrom,  &mapper_mmc1, &mapper_uxrom,        &mapper_cnrom,    &mapper_mmc3,
        &mapper_axrom, &mapper_mmc2, &mapper_color_dreams, &mapper_unrom512, &mapper_gxrom};
    for (size_t i = 0; i < COUNT_OF(mappers); i++) {
        if (mappers[i]->number == number) {
            return mappers[i];
        }
    }
    return NULL;
}

void mapper_power_on(Lane *lane) {
    for (uint32_t row = ROW_MAPPER; row < ROW_MAPPER + MAPPER_ROWS; row++) {
        lane_put(lane, row, 0);
    }
    mapper_map_prg(lane, 0x8000, 0x4000, 0);
    mapper_map_prg(lane, 0xC000, 0x4000, -1);
    mapper_map_chr_now(lane, 0, 0x2000, 0);
    mapper_map_ram(lane, 0);
    lane_put(lane, ROW_MIRRORING, lane->nes->setup.rom->mirroring);
    if (lane->nes->mapper->power_on) {
        lane->nes->mapper->power_on(lane);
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
        lane_put(lane, ROW_PRG_BANKS + (address - 0x8000) / PRG_PAGE + i, wrap(first + i, pages));
    }
    lane->remapped = true;
}

static uint32_t chr_page(const Lane *lane, uint32_t size, uint32_t bank, uint32_t index) {
    return wrap(bank * (size / CHR_PAGE) + index, lane->nes->chr_pages);
}

void mapper_map_chr_now(Lane *lane, uint32_t address, uint32_t size, uint32_t bank) {
    for (uint32_t i = 0; i < size / CHR_PAGE; i++) {
        lane_put(lane, ROW_CHR_BANKS + address / CHR_PAGE + i, chr_page(lane, size, bank, i));
    }
}

void mapper_map_chr(Lane *lane, uint32_t address, uint32_t size, uint32_t bank) {
    for (uint32_t i = 0; i < size / CHR_PAGE; i++) {
        if (lane_get(lane, ROW_CHR_BANKS + address / CHR_PAGE + i) != chr_page(lane, size, bank, i)) {
            screen_catch_up(lane);
            mapper_map_chr_now(lane, address, size, bank);
            return;
        }
    }
}

void mapper_map_ram(Lane *lane, uint32_t bank) {
    const uint32_t pages = lane->nes->cart_ram_pages;
    const uint32_t mapping =
        pages > 0 ? wrap(bank & CART_RAM_BANK, pages) | (bank & ~(uint32_t)CART_RAM_BANK) : CART_RAM_OFF;
    lane->remapped |= lane_change(lane, ROW_CART_RAM_BANK, mapping);
}

void mapper_mirror(Lane *lane, Mirroring mirroring) {
    const Mirroring old = lane_get(lane, ROW_MIRRORING);
    if (old != mirroring && old != MIRROR_FOUR_SCREEN) {
        screen_catch_up(lane);
        lane_put(lane, ROW_MIRRORING, mirroring);
    }
}

uint8_t mapper_latched_value(Lane *lane) {
    return lane_value(lane, lane->nes->setup.rom->submapper == 2 ? lane_read_prg(lane, lane->address) : 0xFF);
}
