// Jaleco's boards with latches. Their speech chips cannot be read.
#include "machine/nes/mapper.h"

enum { LAST_WRITE = ROW_MAPPER };
enum { LOAD_CHR = 0x40, LOAD_PRG = 0x80, MAPPER_JF_19 = 92 };

// QuickNES takes only the first address of a latch's range.
static bool is_latch(const Lane *lane, uint32_t last) {
    return lane->address <= (lane->nes->timing.quicknes ? 0x6000 : last);
}

static void select_jf_05(Lane *lane, uint32_t latch) {
    mapper_map_chr(lane, 0, 0x2000,
                   lane->nes->timing.quicknes ? latch >> 1 : (latch >> 1 & 1) | (latch << 1 & 2));
}

static void power_on_jf_05(Lane *lane) {
    select_jf_05(lane, lane->nes->timing.fceux ? 0xFF : 0);
}

static void write_jf_05(Lane *lane) {
    if (is_latch(lane, lane->nes->timing.fceux ? 0xFFFF : 0x7FFF)) {
        select_jf_05(lane, lane_value(lane, 0xFF));
    }
}

static void power_on_jf_10(Lane *lane) {
    mapper_map_chr(lane, 0, 0x2000, lane->nes->timing.fceux ? 0xFF : 0);
}

static void write_jf_10(Lane *lane) {
    if (is_latch(lane, 0x7FFF)) {
        mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0xFF));
    }
}

static void select_jf_13(Lane *lane, uint32_t latch) {
    mapper_map_prg(lane, 0x8000, 0x8000, latch >> 4 & 3);
    mapper_map_chr(lane, 0, 0x2000, (latch >> 4 & 4) | (latch & 3));
}

static void power_on_jf_13(Lane *lane) {
    select_jf_13(lane, lane->nes->timing.cycle_exact ? 0 : 0xFF);
}

static void write_jf_13(Lane *lane) {
    if (is_latch(lane, 0x6FFF)) {
        select_jf_13(lane, lane_value(lane, 0xFF));
    }
}

static void load_banks(Lane *lane, uint32_t loads, uint32_t bank) {
    if (loads & LOAD_PRG) {
        mapper_map_prg(lane, lane->nes->cartridge.mapper == MAPPER_JF_19 ? 0xC000 : 0x8000, 0x4000,
                       bank & 0x0F);
    }
    if (loads & LOAD_CHR) {
        mapper_map_chr(lane, 0, 0x2000, bank & 0x0F);
    }
}

// A bank is loaded as its bit rises, or in FCEUX whenever it is set.
static void write_jf_17(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    if (fceux || lane->address >= 0x8000) {
        const uint32_t value = mapper_latched_value(lane);
        load_banks(lane, value & ~(uint32_t)lane_get(lane, LAST_WRITE), value);
        lane_put(lane, LAST_WRITE, fceux ? 0 : value & (LOAD_PRG | LOAD_CHR));
    }
}

static void power_on_jf_19(Lane *lane) {
    load_banks(lane, LOAD_PRG, 0);
}

// FCEUX goes by the addresses that the two games write to.
static void write_jf_19_in_fceux(Lane *lane) {
    const uint32_t kind = lane->address >= 0x8000 ? lane->address & 0xF0 : 0;
    const bool upper = lane->address >= 0x9000;
    load_banks(lane,
               kind == (upper ? 0xD0 : 0xB0)   ? LOAD_PRG
               : kind == (upper ? 0xE0 : 0x70) ? LOAD_CHR
                                               : 0,
               lane->address);
}

#define AT_6000 .ram = BOARD_RAM_NEVER, .first_port = 0x6000

const Mapper mappers_jaleco_latches[] = {
    {"Jaleco JF-05", 87, .bank_size = 0x8000, .fixed_banks = 1, AT_6000, .power_on = power_on_jf_05,
     .write = write_jf_05},
    {"Jaleco JF-10", 101, .bank_size = 0x8000, .fixed_banks = 1, AT_6000, .power_on = power_on_jf_10,
     .write = write_jf_10},
    {"Jaleco JF-13", 86, .bank_size = 0x8000, AT_6000, .power_on = power_on_jf_13, .write = write_jf_13},
    {"Jaleco JF-17", 72, .bank_size = 0x4000, .fixed_banks = 1, AT_6000, .conflicts = IN_CYCLE_EXACT,
     .write = write_jf_17},
    {"Jaleco JF-19", MAPPER_JF_19, .only_in = IN_FCEUX, .bank_size = 0x4000, .power_on = power_on_jf_19,
     .fceux_reset = power_on_jf_19, .first_port = 0x6000, .read = mapper_read_zeros_in_fceux,
     .write = write_jf_19_in_fceux},
    {"Jaleco JF-19", MAPPER_JF_19, .bank_size = 0x4000, .conflicts = IN_CYCLE_EXACT,
     .power_on = power_on_jf_19, .write = write_jf_17},
    {0},
};
