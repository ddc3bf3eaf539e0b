// One latch picks all of CHR. On some boards it is a lock instead, which hides CHR from the wrong key.
#include "machine/nes/mapper.h"

enum { MAPPER_SEICROSS = 181, FIRST_KEYED_SUBMAPPER = 4 };

static void write_latch(Lane *lane) {
    mapper_map_chr(lane, 0, 0x2000, mapper_latched_value(lane));
}

// The emulators have one rule that suits every game but Seicross. A submapper names the real key.
static bool opens(const Nes *nes, uint32_t key) {
    const uint32_t submapper = nes->cartridge.submapper;
    if (nes->cartridge.mapper == MAPPER_SEICROSS) {
        return !(key & 1);
    }
    if (submapper >= FIRST_KEYED_SUBMAPPER && !nes->timing.fceux) {
        return (key & 3) == submapper - FIRST_KEYED_SUBMAPPER;
    }
    return key & (nes->timing.fceux ? 0x03 : 0x0F) && key != 0x13;
}

static void turn_lock(Lane *lane, uint32_t key) {
    const uint32_t blank = video_page_at(lane->nes->own_ram_row) | VIDEO_READ_ONLY;
    for (uint32_t window = 0; window < FIRST_NAMETABLE_WINDOW; window++) {
        mapper_map_video(lane, window * CHR_PAGE,
                         opens(lane->nes, key) ? mapper_chr_page(lane, window) : blank);
    }
}

static void power_on_locked(Lane *lane) {
    const Nes *nes = lane->nes;
    for (uint32_t offset = 0; offset < CHR_PAGE; offset++) {
        lane_change(lane, nes->own_ram_row + offset, nes->setup.emulator == EMULATOR_NESHAWK ? 0x12 : 0xFF);
    }
    if (nes->timing.fceux) {
        turn_lock(lane, 0);
    }
}

static void write_key(Lane *lane) {
    turn_lock(lane, mapper_latched_value(lane));
}

#define LOCKED                                                                                               \
    .bank_size = 0x8000, .fixed_banks = 1, .free_video = true, .own_ram = {.size = CHR_PAGE},                \
    .conflicts = IN_CYCLE_EXACT, .power_on = power_on_locked, .write = write_key

const Mapper mappers_cnrom[] = {
    {"CNROM", 3, .bank_size = 0x8000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS,
     .conflicts_if_declared = IN_CYCLE_EXACT | IN_FCEUX, .write = write_latch},
    {"CNROM with a lock", 185, LOCKED},
    {"CNROM with Seicross's lock", MAPPER_SEICROSS, LOCKED},
    {0},
};
