// The controller ports. Every lane has its own buttons, so this is vector code, not a chip of lane.h.
#pragma once

#include "machine/nes/wide/cpu.h"

INLINE bool pads_have_four_score(const Cpu *cpu, uint32_t port) {
    return cpu->nes->setup.four_score && !cpu->nes->setup.plain_port[port];
}

static void pads_hold(Cpu *cpu, const Input *inputs, uint32_t count) {
    for (uint32_t pad = 0; pad < COUNT_OF(cpu->held); pad++) {
        uint8_t bytes[LANES] = {0};
        const bool exists = pad % 2 == 0 || pads_have_four_score(cpu, pad / 2);
        for (uint32_t lane = 0; lane < count && exists; lane++) {
            bytes[lane] = (uint8_t)(inputs[lane] >> 8 * pad);
        }
        memcpy(&cpu->held[pad], bytes, LANES);
    }
}

// FCEUX has no latch: it reads the present frame's buttons even if the strobe was in the frame before.
INLINE bool pads_are_live(const Cpu *cpu) {
    return cpu->nes->timing.fceux && !cpu->nes->next_latch;
}

static void pads_latch(Cpu *cpu, LaneSet lanes) {
    const Vec mask = vec_mask(lanes);
    if (LANES == 1 && cpu->nes->next_latch) {
        const Input input = cpu->nes->next_latch(cpu->nes->latch_context);
        pads_hold(cpu, &input, 1);
    }
    cpu_store(cpu, ROW_PAD_READS, mask, vec_of(0));
    cpu_store(cpu, ROW_PAD_READS + 1, mask, vec_of(0));
    const Vec count = cpu_row(cpu, ROW_LATCH_COUNT);
    cpu_store(cpu, ROW_LATCH_COUNT, mask, vec_add(vec_add(count, vec_of(1)), vec_equal(count, vec_of(0xFF))));
    if (!pads_are_live(cpu)) {
        for (uint32_t pad = 0; pad < COUNT_OF(cpu->held); pad++) {
            cpu_store(cpu, ROW_PAD_LATCHES + pad, mask, cpu->held[pad]);
        }
        cpu->run->polled |= lanes;
    }
}

static void pads_write_strobe(Cpu *cpu, LaneSet lanes) {
    const Vec strobe = vec_has(cpu->data, 1);
    const LaneSet falling = lanes & vec_lanes(vec_without(cpu_row(cpu, ROW_STROBE), strobe));
    cpu_store(cpu, ROW_STROBE, vec_mask(lanes), strobe);
    if (falling != 0) {
        pads_latch(cpu, falling);
    }
    if (UNLIKELY(cpu->run->pauses)) {
        cpu->run->halfway.paused |= lanes & vec_lanes(strobe);
        cpu->forced |= lanes & vec_lanes(strobe);
        cpu->forced_notes = 0;
        cpu_check_times(cpu);
    }
}

// A mask of the lanes for which a port's read number `index` gives 1.
INLINE Vec pads_bit(const Cpu *cpu, uint32_t port, uint32_t index) {
    const bool four_score = pads_have_four_score(cpu, port);
    if (index < (four_score ? 16 : 8)) {
        const uint32_t pad = port * 2 + index / 8;
        return vec_has(pads_are_live(cpu) ? cpu->held[pad] : cpu_row(cpu, ROW_PAD_LATCHES + pad),
                       1U << index % 8);
    }
    const bool signature = four_score && (index < 24 || cpu->nes->timing.fceux);
    if (cpu->nes->timing.quicknes && index >= 32) {
        return vec_of(0);
    }
    return vec_of(!signature || index == 19 - port ? 0xFF : 0);
}

// `cpu->data` holds the open bus, and takes the answer.
static void pads_read(Cpu *cpu, uint32_t port, LaneSet lanes) {
    const NesSetup *setup = &cpu->nes->setup;
    const bool fceux = cpu->nes->timing.fceux;
    const uint32_t connected = setup->unplugged[port] && !pads_have_four_score(cpu, port) ? 0 : 1;
    const bool quicknes = cpu->nes->timing.quicknes;
    const Vec open_bits = vec_of(quicknes ? 0 : fceux ? 0xC0 : 0xE0);
    cpu->run->polled |=
        cpu->nes->timing.lags_without_latch ? lanes & vec_lanes(cpu_row(cpu, ROW_STROBE)) : lanes;
    while (lanes != 0) {
        const uint32_t index = vec_lane(&cpu->rows[ROW_PAD_READS + port], first_lane(lanes));
        const LaneSet same = like_first(&cpu->rows[ROW_PAD_READS + port], lanes);
        const Vec mask = vec_mask(same);
        // While the strobe is high, a real pad keeps sending A. QuickNES sends nothing.
        const Vec strobed = fceux ? vec_of(0) : cpu_row(cpu, ROW_STROBE);
        const Vec bit = vec_blend(strobed, quicknes ? vec_of(0) : vec_has(cpu->held[port * 2], PAD_A),
                                  pads_bit(cpu, port, index));
        vec_store(&cpu->data, mask,
                  vec_or(vec_or(vec_and(cpu->data, open_bits), vec_of(setup->port_bits[port])),
                         vec_bits(bit, connected)));
        cpu_store(cpu, ROW_PAD_READS + port, mask, vec_of(fceux || index < 0xFF ? index + 1 : index));
        // Buttons that were sent are forgotten, so that they do not keep equal states apart.
        if (index == 7 || (index == 15 && setup->four_score)) {
            cpu_store(cpu, ROW_PAD_LATCHES + port * 2 + index / 8, mask, vec_of(0));
        }
        lanes &= ~same;
    }
}
