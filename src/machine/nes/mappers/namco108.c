// The MMC3's forerunner: its eight bank registers, with no modes and no IRQ.
#include "machine/nes/mapper.h"

enum { SELECT = ROW_MAPPER };
enum { NAMCO_3446 = 76, NAMCO_3443 = 88, NAMCO_3425 = 95, NAMCO_3453 = 154, NAMCO_108 = 206 };

static void map_chr(Lane *lane, uint32_t index, uint32_t value) {
    const Nes *nes = lane->nes;
    const uint32_t number = nes->mapper->number;
    if (number == NAMCO_3446) {
        if (index >= 2) {
            mapper_map_chr(lane, (index - 2) * 0x800, 0x800, value & 0x3F);
        }
        return;
    }
    // On two boards, each pattern table has its own half of CHR.
    const bool halves = number == NAMCO_3443 || number == NAMCO_3453;
    const bool all_bits = nes->timing.quicknes || (halves && nes->timing.fceux);
    const uint32_t bank = value & (number == NAMCO_3425 ? 0x1F : all_bits ? 0xFF : 0x3F);
    if (index >= 2) {
        mapper_map_chr(lane, (index + 2) * CHR_PAGE, CHR_PAGE, bank | (halves ? 0x40 : 0));
        return;
    }
    mapper_map_chr(lane, index * 0x800, 0x800, bank / 2);
    for (uint32_t i = 0; i < 2 && number == NAMCO_3425; i++) {
        mapper_map_nametable(lane, index * 2 + i, mapper_nametable_page(value >> 5));
    }
}

static void power_on(Lane *lane) {
    const Nes *nes = lane->nes;
    for (uint32_t index = 0; index < 6; index++) {
        map_chr(lane, index, 0);
    }
    for (uint32_t address = 0x1000; address < 0x2000 && nes->timing.quicknes; address += CHR_PAGE) {
        mapper_map_chr(lane, address, CHR_PAGE, 0);
    }
    if (nes->timing.quicknes || (nes->timing.fceux && nes->mapper->number != NAMCO_108)) {
        mapper_fill_prg(lane, 0xC000, 0x2000);
    }
    if (nes->mapper->number == NAMCO_3453) {
        mapper_mirror(lane, MIRROR_FIRST);
    }
}

static void write_register(Lane *lane) {
    const Nes *nes = lane->nes;
    const uint32_t number = nes->mapper->number;
    const uint32_t port = lane->address & (!nes->timing.fceux     ? 0xE001
                                           : number == NAMCO_3425 ? 0xF001
                                                                  : 0x8001);
    if (number == NAMCO_3453 && (port % 0x4000 == 0 || nes->timing.cycle_exact)) {
        mapper_mirror(lane, lane_value(lane, 0x40) ? MIRROR_SECOND : MIRROR_FIRST);
    }
    if (port == 0x8000) {
        lane_put(lane, SELECT, lane_value(lane, 7));
    } else if (port == 0x8001 && lane_get(lane, SELECT) < 6) {
        map_chr(lane, lane_get(lane, SELECT), lane_value(lane, 0xFF));
    } else if (port == 0x8001) {
        mapper_map_prg(lane, lane_get(lane, SELECT) == 6 ? 0x8000 : 0xA000, 0x2000, lane_value(lane, 0x0F));
    }
}

#define CHIP .bank_size = 0x2000, .fixed_banks = 2, .power_on = power_on, .write = write_register

const Mapper mappers_namco108[] = {
    {"Namco 108", NAMCO_108, CHIP},
    {"Namco 3446", NAMCO_3446, .only_in = IN_CYCLE_EXACT | IN_QUICKNES, CHIP},
    {"Namco 3443", NAMCO_3443, CHIP},
    {"Namco 3425", NAMCO_3425, CHIP},
    {"Namco 3453", NAMCO_3453, CHIP},
    {0},
};
