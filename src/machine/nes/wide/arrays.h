// The commonest reason for addresses to differ between lanes: one array in RAM or ROM, and each lane's own
// index. Anything that might reach a port or leave its bank goes to bus.h.
#pragma once

#include "machine/nes/wide/bus.h"

INLINE bool mode_is_array(Mode mode) {
    return LANES > 1 && mode_indexes(mode);
}

// Puts each lane's offset in `cpu->address.low`, and returns the address that they count from.
INLINE uint32_t array_locate(Cpu *cpu, Mode mode, uint32_t operand) {
    const bool wraps = mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y;
    const Vec *index = mode == MODE_ZERO_PAGE_X || mode == MODE_ABSOLUTE_X ? &cpu->live.x : &cpu->live.y;
    vec_put(&cpu->address.low, vec_add(vec_copy(index), vec_of(wraps ? operand : 0)));
    return wraps ? 0 : operand;
}

// Whether the 256 addresses from `base` are as many rows, one after another.
INLINE bool array_rows(const Cpu *cpu, uint32_t base, bool writing, uint32_t *first_row) {
    return base % RAM_SIZE <= RAM_SIZE - 0x100 && bus_row(cpu, base, writing, first_row);
}

OUT_OF_LINE void array_read(Cpu *cpu, Mode mode, uint32_t operand) {
    const uint32_t base = array_locate(cpu, mode, operand);
    const Vec *offsets = &cpu->address.low;
    const uint8_t *rom = cpu->pages[base >> 13];
    uint32_t first_row = 0;
    if (array_rows(cpu, base, false, &first_row)) {
        vec_put(&cpu->data, bus_read_rows(cpu, first_row, offsets, cpu->lanes));
    } else if (rom && base % PRG_PAGE <= PRG_PAGE - 0x100) {
        vec_put(&cpu->data, vec_look_up(rom + base % PRG_PAGE, vec_copy(offsets)));
    } else {
        bus_read(cpu, mode, operand);
        return;
    }
    const LaneSet crossing = cpu->lanes & ~vec_lanes(vec_at_least(vec_of(~base), vec_copy(offsets)));
    if (crossing != 0) {
        bus_spend_crossing(cpu, crossing);
    }
}

OUT_OF_LINE void array_write(Cpu *cpu, Mode mode, uint32_t operand) {
    uint32_t first_row = 0;
    if (!array_rows(cpu, array_locate(cpu, mode, operand), true, &first_row)) {
        bus_write(cpu, mode, operand);
        return;
    }
    const Vec offsets = vec_copy(&cpu->address.low);
    const Vec mask = vec_copy(&cpu->mask);
    const Vec data = vec_copy(&cpu->data);
    for (LaneSet lanes = cpu->lanes; lanes != 0;) {
        const uint32_t row = first_row + vec_lane(&cpu->address.low, first_lane(lanes));
        const Vec offset = vec_of_lane(&cpu->address.low, first_lane(lanes));
        lanes &= ~vec_equal_lanes(offsets, offset);
        cpu_store(cpu, row, vec_and(mask, vec_equal(offsets, offset)), data);
    }
}
