// Taito's TC0190, and the TC0690, which adds a scanline counter much like the MMC3's.
#include "machine/nes/interrupts.h"
#include "machine/nes/mappers/mmc3_irq.h"

enum { LINES_COUNTED = ROW_MAPPER }; // word: FCEUX's counter, which goes up only while it is enabled
enum { TC0690 = 48, LAST_COUNT = 0x100, IRQ_DELAY = 5 };

static void power_on(Lane *lane) {
    mapper_fill_prg(lane, 0xC000, 0x2000);
    mapper_fill_chr(lane, CHR_PAGE);
    mapper_map_chr(lane, 0x0000, 0x800, 0);
    mapper_map_chr(lane, 0x0800, 0x800, 0);
    mapper_mirror(lane, lane->nes->timing.fceux ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
}

static int32_t fceux_clocks_left(Lane *lane) {
    return lane_get(lane, MMC3_IRQ_ENABLED)
               ? (uint16_t)(LAST_COUNT - 1 - lane_get_word(lane, LINES_COUNTED)) + 1
               : 0;
}

static void fceux_clock(Lane *lane, int32_t clocks) {
    const int32_t left = fceux_clocks_left(lane);
    if (left > 0) {
        lane_put_word(lane, LINES_COUNTED,
                      clocks < left ? lane_get_word(lane, LINES_COUNTED) + clocks : LAST_COUNT);
        lane_put(lane, MMC3_IRQ_ENABLED, clocks < left);
    }
}

static void write_counter(Lane *lane, uint32_t port) {
    static const Mmc3IrqPort ports[] = {MMC3_SET_RELOAD, MMC3_RESTART, MMC3_ENABLE, MMC3_DISABLE};
    const bool fceux = lane->nes->timing.fceux;
    if (fceux && ports[port] == MMC3_RESTART) {
        line_counter_catch_up(lane);
        lane_put_word(lane, LINES_COUNTED, lane_get(lane, MMC3_RELOAD));
        interrupts_reschedule(lane);
    } else {
        mmc3_irq_write(lane, ports[port], fceux ? 0 : 0xFF);
    }
}

static void write_register(Lane *lane) {
    const bool later = lane->nes->mapper->number == TC0690;
    const uint32_t port = lane->address & (lane->nes->timing.fceux ? 0xF003 : later ? 0xE003 : 0xA003);
    if (port <= 0x8001) {
        mapper_map_prg(lane, 0x8000 + port % 2 * 0x2000, 0x2000, lane_value(lane, 0x3F));
    } else if (port <= 0x8003) {
        mapper_map_chr(lane, port % 2 * 0x800, 0x800, lane_value(lane, 0xFF));
    } else if (port >> 12 == 0xA) {
        mapper_map_chr(lane, 0x1000 + port % 4 * CHR_PAGE, CHR_PAGE, lane_value(lane, 0xFF));
    } else if (port >> 12 == 0xC && later) {
        write_counter(lane, port % 4);
    }
    if (port == (later ? 0xE000 : 0x8000)) {
        mapper_mirror_by_code(lane, lane_value(lane, lane->nes->timing.quicknes ? 0xC0 : 0x40) != 0);
    }
}

#define CHIP .bank_size = 0x2000, .fixed_banks = 2, .power_on = power_on, .write = write_register

const Mapper mappers_taito_tc0190[] = {
    {"Taito TC0190", 33, CHIP},
    {"Taito TC0690", TC0690, .only_in = IN_FCEUX, CHIP, .irq = &line_counter, .clock_counter = fceux_clock,
     .clocks_until_irq = fceux_clocks_left},
    {"Taito TC0690", TC0690, CHIP, MMC3_IRQ, .irq_delay = IRQ_DELAY},
    {0},
};
