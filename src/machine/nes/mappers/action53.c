// A multicart that can act as several simple boards, within an outer bank. $5000 picks a register.
#include "machine/nes/mapper.h"

enum { SELECT = ROW_MAPPER, INNER, MODE, OUTER };
enum { TWO_SCREENS = 0x02, UPPER_IS_FIXED = 0x04, HALVES = 0x08 };

static void map_prg(Lane *lane) {
    const uint32_t mode = lane_get(lane, MODE);
    const uint32_t inner_bits = (2U << (mode >> 4 & 3)) - 1;
    for (uint32_t half = 0; half < 2; half++) {
        const uint32_t outer = lane_get(lane, OUTER) * 2U + half;
        const uint32_t inner = mode & HALVES ? lane_get(lane, INNER) : lane_get(lane, INNER) * 2U + half;
        const bool fixed = mode & HALVES && half == ((mode & UPPER_IS_FIXED) != 0);
        mapper_map_prg(lane, 0x8000 + half * 0x4000, 0x4000,
                       (int32_t)(fixed ? outer : (outer & ~inner_bits) | (inner & inner_bits)));
    }
}

static void show_last_bank(Lane *lane) {
    lane_put(lane, OUTER, 0x3F);
    lane_put(lane, INNER, 0x0F);
    map_prg(lane);
}

static void write_register(Lane *lane) {
    if (lane->address < 0x8000) {
        if (lane->address < 0x6000) {
            lane_put(lane, SELECT, lane_value(lane, 0x81));
        }
        return;
    }
    const uint32_t select = lane_get(lane, SELECT);
    const uint32_t value = lane_value(lane, 0x3F);
    if (select == 0) {
        mapper_map_chr(lane, 0, 0x2000, value & 3);
    } else {
        lane_put(lane,
                 select == 1      ? INNER
                 : select == 0x80 ? MODE
                                  : OUTER,
                 select == 1 ? value & 0x0F : value);
        map_prg(lane);
    }
    // With one screen, the first two registers pick it too.
    if (select < 0x80 && !(lane_get(lane, MODE) & TWO_SCREENS)) {
        lane_put(lane, MODE, (lane_get(lane, MODE) & ~1U) | (value >> 4 & 1));
    }
    if (select != 0x81) {
        mapper_mirror_by_code(lane, lane_get(lane, MODE) ^ 2U);
    }
}

#define ACTION_53                                                                                            \
    .bank_size = 0x4000, .first_port = 0x5000, .power_on = show_last_bank, .write = write_register

const Mapper mappers_action53[] = {
    {"Action 53", 28, .only_in = IN_FCEUX, ACTION_53, .fceux_reset = show_last_bank,
     .read = mapper_read_zeros_in_fceux},
    {"Action 53", 28, ACTION_53, .ram = BOARD_RAM_NEVER, .least_chr_ram = 0x8000},
    {0},
};
