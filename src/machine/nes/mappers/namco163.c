// Namco's 163: twelve banks of video memory, a counter of cycles that can be read, and 128 bytes of RAM for
// sound or saved games. The 175 and 340 have only its banks of CHR and PRG.
//
// The sound channels are not run, so the phases that they keep in that RAM stand still, as in FCEUX.
#include "machine/nes/mappers/countdown.h"

enum { CHR_BANKS = ROW_MAPPER, ROM_ONLY = CHR_BANKS + 8, SOUND_ADDRESS };
enum {
    SOUND_DATA = 0x09,
    COUNT_LOW,
    COUNT_HIGH,
    FIRST_CHR = 0x10,
    FIRST_NAMETABLE = 0x18,
    FIRST_PRG = 0x1C,
    PROTECTION = 0x1F
};
enum { SOUND_RAM_SIZE = 128, STEPS_ON = 0x80, WRITABLE = 0x40, FIRST_RAM_BANK = 0xE0, FULL_COUNT = 0x7FFF };
enum { NAMCO_175_SUBMAPPER = 1 };

static uint32_t port_of(const Lane *lane) {
    return lane->address >> 11;
}

static Countdown rule(Lane *lane) {
    const Nes *nes = lane->nes;
    return (Countdown){nes->setup.emulator == EMULATOR_NESHAWK,
                       nes->timing.fceux ? THEN_STOPS_AT_ZERO : THEN_STAYS_AT_ZERO,
                       .idles_at_zero = nes->timing.hardware};
}

// The highest banks stand for the nametables, unless ROM_ONLY says otherwise. FCEUX then keeps the old bank.
static void map_chr(Lane *lane, uint32_t window) {
    const uint32_t bank = lane_get(lane, CHR_BANKS + window);
    if (bank < FIRST_RAM_BANK || lane_get(lane, ROM_ONLY) & 0x40 << window / 4) {
        mapper_map_chr(lane, window * CHR_PAGE, CHR_PAGE, bank);
    } else if (!lane->nes->timing.fceux) {
        mapper_map_video(lane, window * CHR_PAGE, mapper_nametable_page(bank));
    }
}

static void power_on_banks(Lane *lane) {
    mapper_fill_prg(lane, 0xE000, 0x2000);
    mapper_fill_chr(lane, CHR_PAGE);
}

static void power_on_163(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    power_on_banks(lane);
    mapper_map_prg(lane, 0xC000, 0x2000, fceux ? 0 : -2);
    mapper_mirror(lane, fceux ? MIRROR_SECOND : MIRROR_VERTICAL);
    mapper_map_ram(lane, fceux ? 0 : CART_RAM_READ_ONLY);
    lane_put(lane, ROM_ONLY, 0xC0);
    lane_put_word(lane, COUNTDOWN_LEFT, FULL_COUNT);
}

static uint32_t take_sound_row(Lane *lane) {
    const uint32_t address = lane_get(lane, SOUND_ADDRESS);
    if (address & STEPS_ON) {
        lane_put(lane, SOUND_ADDRESS, (address + 1) | STEPS_ON);
    }
    return lane->nes->own_ram_row + address % SOUND_RAM_SIZE;
}

static uint8_t read_163(Lane *lane) {
    switch (port_of(lane)) {
    case SOUND_DATA:
        return lane_answer_row(lane, take_sound_row(lane));
    case COUNT_LOW:
        return (uint8_t)~countdown_read(lane);
    case COUNT_HIGH:
        return (uint8_t)((FULL_COUNT - countdown_read(lane)) >> 8 |
                         (lane->nes->timing.hardware ? lane_get(lane, COUNTDOWN_RUNS) : 0));
    default:
        return mapper_open_bus(lane);
    }
}

// One register holds the address of the sound RAM and, with $4x, a bit that protects each 2 KiB of cartridge
// RAM.
static void write_below_rom(Lane *lane, uint32_t port) {
    if (port == SOUND_DATA) {
        lane_copy_value(lane, take_sound_row(lane));
    } else if (port == COUNT_LOW || port == COUNT_HIGH) {
        countdown_write(lane, port == COUNT_LOW ? 0x00FF : 0x7F00, ~(lane_value(lane, 0xFF) * 0x101U));
        if (port == COUNT_HIGH) {
            countdown_run(lane, lane_value(lane, 0x80));
        }
        countdown_acknowledge(lane);
    } else if ((lane_get(lane, SOUND_ADDRESS) & (0xF0 | 1U << port % 4)) == WRITABLE) {
        mapper_write_ram(lane);
    }
}

static void write_prg(Lane *lane, uint32_t port) {
    mapper_map_prg(lane, 0x8000 + (port - FIRST_PRG) * 0x2000, 0x2000, lane_value(lane, 0x3F));
}

static void write_163(Lane *lane) {
    const uint32_t port = port_of(lane);
    if (port < FIRST_CHR) {
        write_below_rom(lane, port);
        return;
    }
    const uint32_t value = lane_value(lane, 0xFF);
    if (port < FIRST_NAMETABLE) {
        lane_put(lane, CHR_BANKS + port % 8, value);
        map_chr(lane, port % 8);
    } else if (port < FIRST_PRG) {
        mapper_map_nametable(lane, port % 4,
                             value < FIRST_RAM_BANK ? mapper_chr_page(lane, value)
                                                    : mapper_nametable_page(value));
    } else if (port < PROTECTION) {
        write_prg(lane, port);
    } else {
        lane_put(lane, SOUND_ADDRESS, value);
        mapper_map_ram(lane, value == WRITABLE || lane->nes->timing.fceux ? 0 : CART_RAM_READ_ONLY);
    }
    if (port == FIRST_PRG + 1 && lane_change(lane, ROM_ONLY, value & 0xC0)) {
        for (uint32_t window = 0; window < FIRST_NAMETABLE_WINDOW; window++) {
            map_chr(lane, window);
        }
    }
}

static void power_on_175(Lane *lane) {
    power_on_banks(lane);
    mapper_map_ram(lane, lane->nes->timing.fceux ? 0 : CART_RAM_OFF);
}

// FCEUX has the two chips as one, with its own order of mirrorings.
static void write_175(Lane *lane) {
    static const Mirroring mirrorings[2][4] = {
        {MIRROR_FIRST, MIRROR_VERTICAL, MIRROR_SECOND, MIRROR_HORIZONTAL},
        {MIRROR_FIRST, MIRROR_VERTICAL, MIRROR_HORIZONTAL, MIRROR_FIRST}};
    const bool fceux = lane->nes->timing.fceux;
    const uint32_t port = port_of(lane);
    if (port < FIRST_NAMETABLE) {
        mapper_map_chr(lane, port % 8 * CHR_PAGE, CHR_PAGE, lane_value(lane, 0xFF));
    } else if (port == FIRST_NAMETABLE && !fceux) {
        mapper_map_ram(lane, lane_value(lane, 1) ? 0 : CART_RAM_OFF);
    } else if (port >= FIRST_PRG && port < PROTECTION) {
        write_prg(lane, port);
    }
    if (port == FIRST_PRG && (fceux || lane->nes->cartridge.submapper != NAMCO_175_SUBMAPPER)) {
        mapper_mirror(lane, mirrorings[fceux][lane_value(lane, 0xC0) >> 6]);
    }
}

#define NAMCO                                                                                                \
    .bank_size = 0x2000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS, .fceux_power = FCEUX_CLEARS_RAM

const Mapper mappers_namco163[] = {
    {"Namco 163", 19, .only_in = IN_CYCLE_EXACT | IN_FCEUX, NAMCO, .free_video = true,
     .own_ram = {.size = SOUND_RAM_SIZE}, .first_port = 0x4800, .power_on = power_on_163, .write = write_163,
     .read = read_163, COUNTDOWN(rule)},
    {"Namco 175 or 340", 210, NAMCO, .power_on = power_on_175, .write = write_175},
    {0},
};
