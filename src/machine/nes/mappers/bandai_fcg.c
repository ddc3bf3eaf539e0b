// Bandai's FCG and LZ93D50: sixteen registers, a counter of cycles, and an EEPROM or RAM for saved games.
#include "machine/nes/mappers/countdown.h"
#include "machine/nes/mappers/eeprom.h"

enum { PRG_BANK = ROW_MAPPER, PRG_HALF, READS_EEPROM };
enum { PRG = 8, MIRRORING, IRQ_CONTROL, COUNT_LOW, COUNT_HIGH, EEPROM };
enum { JUMP_2 = 153, SMALL_EEPROM = 159, FCG_SUBMAPPER = 4, LZ93D50_SUBMAPPER = 5 };

static Countdown rule(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    return (Countdown){1, fceux ? THEN_STOPS_AT_ONES : THEN_WRAPS, .is_signed = fceux};
}

// The older chip has its registers at $6000, and the later at $8000. FCEUX has both.
static bool is_register(const Lane *lane) {
    const Nes *nes = lane->nes;
    if (nes->timing.fceux) {
        return true;
    }
    if (nes->mapper->number == SMALL_EEPROM || nes->cartridge.submapper == LZ93D50_SUBMAPPER) {
        return lane->address >= 0x8000;
    }
    return nes->cartridge.submapper != FCG_SUBMAPPER || lane->address < 0x8000;
}

// Writes to the later chip go to a latch, which is loaded when the IRQ is set up. NesHawk has that for one
// game.
static bool has_latch(const Lane *lane) {
    const Nes *nes = lane->nes;
    return nes->timing.fceux || nes->mapper->number == JUMP_2 ||
           (nes->timing.hardware && lane->address >= 0x8000);
}

static void map_prg(Lane *lane) {
    const int32_t half = lane_get(lane, PRG_HALF) * 0x10;
    mapper_map_prg(lane, 0x8000, 0x4000, half | lane_get(lane, PRG_BANK));
    mapper_map_prg(lane, 0xC000, 0x4000, half | 0x0F);
}

static void power_on(Lane *lane) {
    map_prg(lane);
    mapper_mirror(lane, MIRROR_VERTICAL);
    if (lane->nes->mapper->number != JUMP_2) {
        mapper_fill_chr(lane, CHR_PAGE);
    }
}

static void write_register(Lane *lane) {
    if (!is_register(lane)) {
        return;
    }
    const uint32_t number = lane->nes->mapper->number;
    const uint32_t port = lane->address % 16;
    const uint8_t value = lane_value(lane, 0xFF);
    if (port < PRG && number != JUMP_2) {
        mapper_map_chr(lane, port * CHR_PAGE, CHR_PAGE, value);
    } else if (port == PRG || port < (lane->nes->timing.fceux ? 1 : 4)) {
        lane_put(lane, port == PRG ? PRG_BANK : PRG_HALF, value & (port == PRG ? 0x0FU : 1));
        map_prg(lane);
    } else if (port == MIRRORING) {
        mapper_mirror_by_code(lane, value);
    } else if (port == IRQ_CONTROL) {
        if (has_latch(lane)) {
            countdown_reload(lane);
        }
        countdown_run(lane, value & 1U);
        countdown_acknowledge(lane);
    } else if (port == COUNT_LOW || port == COUNT_HIGH) {
        (has_latch(lane) ? countdown_write_reload
                         : countdown_write)(lane, port == COUNT_LOW ? 0x00FF : 0xFF00, value * 0x101U);
    } else if (port == EEPROM && number != JUMP_2) {
        lane_put(lane, READS_EEPROM, value >> 7);
        eeprom_drive(lane, number == SMALL_EEPROM, value & 0x20, value & 0x40);
    }
}

static uint8_t read_eeprom(Lane *lane) {
    if (!lane->nes->timing.fceux && !lane_get(lane, READS_EEPROM)) {
        return mapper_open_bus(lane);
    }
    return lane_value(lane, 0xEF) | (eeprom_output(lane) ? 0x10 : 0);
}

#define CHIP                                                                                                 \
    .bank_size = 0x4000, .fixed_banks = 1, .power_on = power_on, .write = write_register, COUNTDOWN(rule)
#define WITH_EEPROM                                                                                          \
    .ram = BOARD_RAM_NEVER, .own_ram = {EEPROM_SIZE, .lasts = true}, .first_port = 0x6000, .read = read_eeprom

const Mapper mappers_bandai_fcg[] = {
    {"Bandai FCG", 16, CHIP, WITH_EEPROM},
    {"Bandai LZ93D50 with a 24C01", SMALL_EEPROM, CHIP, WITH_EEPROM},
    {"Bandai LZ93D50 with RAM", JUMP_2, CHIP, .fceux_ram = BOARD_RAM_ALWAYS},
    {0},
};
