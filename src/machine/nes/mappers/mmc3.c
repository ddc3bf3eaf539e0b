// Eight bank registers and a scanline counter. The counter is that of the later, Sharp chips: it raises the
// IRQ on every clock that leaves it at zero.
#include "machine/nes/interrupts.h"
#include "machine/nes/line_counter.h"
#include "machine/nes/mapper.h"

enum { BANKS = ROW_MAPPER, SELECT = BANKS + 8, COUNTER, RELOAD, IRQ_ENABLED };
enum { SWAP_PRG = 0x40, SWAP_CHR = 0x80 };

static void map_bank(Lane *lane, uint32_t index) {
    const uint32_t select = lane_get(lane, SELECT);
    const uint32_t bank = lane_get(lane, BANKS + index);
    const uint32_t chr_swap = select & SWAP_CHR ? 0x1000 : 0;
    const uint32_t prg_swap = select & SWAP_PRG ? 0x4000 : 0;
    if (index < 2) {
        mapper_map_chr(lane, index * 0x800 ^ chr_swap, 0x800, bank / 2);
    } else if (index < 6) {
        mapper_map_chr(lane, (index + 2) * 0x400 ^ chr_swap, 0x400, bank);
    } else if (index == 6) {
        mapper_map_prg(lane, 0x8000 ^ prg_swap, 0x2000, (int32_t)bank);
        mapper_map_prg(lane, 0xC000 ^ prg_swap, 0x2000, -2);
    } else {
        mapper_map_prg(lane, 0xA000, 0x2000, (int32_t)bank);
    }
}

static void power_on(Lane *lane) {
    static const uint8_t banks[] = {0, 2, 4, 5, 6, 7, 0, 1};
    for (uint32_t index = 0; index < COUNT_OF(banks); index++) {
        lane_put(lane, BANKS + index, banks[index]);
    }
    mapper_map_ram(lane, lane->nes->timing.quicknes ? CART_RAM_OFF : 0);
}

static void write_select(Lane *lane) {
    const uint32_t select = lane_value(lane, SWAP_CHR | SWAP_PRG | 7);
    const uint32_t changed = select ^ lane_get(lane, SELECT);
    lane_put(lane, SELECT, select);
    for (uint32_t index = 0; index < 7; index++) {
        if (changed & (index < 6 ? SWAP_CHR : SWAP_PRG)) {
            map_bank(lane, index);
        }
    }
}

static void write_counter(Lane *lane, uint32_t port) {
    line_counter_catch_up(lane);
    const bool raised = lane_get(lane, ROW_IRQ_LINES) & IRQ_MAPPER;
    // While the IRQ is raised or disabled, the counter has no say in when the next one comes.
    const bool counts = !raised && lane_get(lane, IRQ_ENABLED);
    if (port == 0xC000 && !counts) {
        lane_copy_value(lane, RELOAD);
        return;
    }
    if (port == 0xC000) {
        lane_put(lane, RELOAD, lane_value(lane, 0xFF));
    } else if (port == 0xC001) {
        lane_put(lane, COUNTER, 0);
    } else {
        lane_put(lane, IRQ_ENABLED, port & 1);
    }
    if (port == 0xE000 && raised) {
        interrupts_acknowledge(lane, IRQ_MAPPER);
    } else {
        interrupts_reschedule(lane);
    }
}

// The MMC6 has the same number, and other meanings for these bits. FCEUX and NesHawk ignore them, QuickNES
// knows the value that MMC6 games write, and otherwise only a NES 2.0 header rules that chip out.
static void write_ram_protection(Lane *lane) {
    const NesSetup *setup = &lane->nes->setup;
    const bool quicknes = lane->nes->timing.quicknes;
    if (quicknes && lane_value(lane, 0x3F) == 0x30) {
        mapper_map_ram(lane, 0);
    } else if (quicknes || (setup->emulator == EMULATOR_CONSOLE && setup->rom->nes2)) {
        mapper_map_ram(lane, lane_value(lane, 0xC0) ^ CART_RAM_OFF);
    }
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address & 0xE001;
    if (port == 0x8000) {
        write_select(lane);
    } else if (port == 0x8001) {
        const uint32_t index = lane_get(lane, SELECT) & 7;
        lane_put(lane, BANKS + index, lane_value(lane, 0xFF));
        map_bank(lane, index);
    } else if (port == 0xA000) {
        mapper_mirror(lane, lane_value(lane, 1) ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
    } else if (port != 0xA001) {
        write_counter(lane, port);
    } else {
        write_ram_protection(lane);
    }
}

static void clock_counter(Lane *lane, int32_t clocks) {
    const int32_t counter = lane_get(lane, COUNTER);
    if (clocks <= counter) {
        lane_put(lane, COUNTER, (uint32_t)(counter - clocks));
    } else {
        const int32_t reload = lane_get(lane, RELOAD);
        lane_put(lane, COUNTER, (uint32_t)(reload - (clocks - counter - 1) % (reload + 1)));
    }
}

static int32_t clocks_until_irq(Lane *lane) {
    if (!lane_get(lane, IRQ_ENABLED)) {
        return 0;
    }
    const int32_t counter = lane_get(lane, COUNTER);
    return counter > 0 ? counter : lane_get(lane, RELOAD) + 1;
}

const Mapper mapper_mmc3 = {.number = 4,
                            .name = "MMC3",
                            .bank_size = 0x2000,
                            .fixed_banks = 2,
                            .fceux_ram = BOARD_RAM_BY_HEADER,
                            .quicknes_ram = BOARD_RAM_ALWAYS,
                            .power_on = power_on,
                            .write = write_register,
                            .clock_counter = clock_counter,
                            .clocks_until_irq = clocks_until_irq};
