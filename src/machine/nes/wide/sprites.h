// The usual OAM DMA, from a page of RAM to the start of OAM, in whole rows.
#pragma once

#include "machine/nes/mapper.h"
#include "machine/nes/wide/cpu.h"

// Rows that are untouched and equal on both sides, as most are, cost nothing and stay untouched.
static void sprites_copy(Cpu *cpu, uint32_t source, Vec mask) {
    typedef uint8_t Flags __attribute__((vector_size(16)));
    const uint8_t *base = cpu->nes->batch->base;
    for (uint32_t at = 0; at < 256; at += sizeof(Flags)) {
        Flags flags[4];
        memcpy(&flags[0], &cpu->touched[source + at], sizeof(Flags));
        memcpy(&flags[1], &cpu->touched[ROW_OAM + at], sizeof(Flags));
        memcpy(&flags[2], &base[source + at], sizeof(Flags));
        memcpy(&flags[3], &base[ROW_OAM + at], sizeof(Flags));
        const Flags needed = (Flags)((flags[0] | flags[1] | (flags[2] ^ flags[3])) != 0) & 1;
        memcpy(&cpu->touched[ROW_OAM + at], &needed, sizeof needed);
        if (LANES == 1) {
            memcpy(&cpu->rows[ROW_OAM + at], &cpu->rows[source + at], sizeof(Flags));
            continue;
        }
        uint64_t halves[2];
        memcpy(halves, &needed, sizeof halves);
        for (uint32_t half = 0; half < 2; half++) {
            for (uint64_t rest = halves[half]; rest != 0; rest &= rest - 1) {
                const uint32_t offset = at + half * 8 + (uint32_t)__builtin_ctzll(rest) / 8;
                vec_store(&cpu->rows[ROW_OAM + offset], mask, cpu_row(cpu, source + offset));
            }
        }
    }
}

// Lets a board that watches tiles leave the other sprites alone, in which lanes nearly always differ.
static void sprites_note_switching(Cpu *cpu, Vec mask) {
    for (uint32_t eighth = 0; eighth < 8; eighth++) {
        Vec marks = vec_of(0);
        for (uint32_t bit = 0; bit < 8; bit++) {
            const uint32_t row = ROW_OAM + (eighth * 8 + bit) * 4;
            const Vec switches =
                vec_without(vec_at_least(cpu_row(cpu, row + 1), vec_of(FIRST_SWITCHING_TILE)),
                            vec_at_least(cpu_row(cpu, row), vec_of(VISIBLE_LINES)));
            marks = vec_or(marks, vec_bits(switches, 1U << bit));
        }
        cpu_store(cpu, ROW_SWITCHING_SPRITES + eighth, mask, marks);
    }
}

// Notes whether any line has enough sprites to overflow, so that screen.c need not look at each lane.
// The fullest line is always the top line of some sprite.
static void sprites_note_crowding(Cpu *cpu, LaneSet lanes) {
    const uint32_t enough = SPRITES_A_LINE + (cpu->nes->timing.fceux ? 1 : 0);
    const Vec *tops[SPRITE_COUNT];
    uint32_t count = 0;
    for (uint32_t row = ROW_OAM; row < ROW_OAM + 4 * SPRITE_COUNT; row += 4) {
        tops[count] = &cpu->rows[row];
        const bool shown = cpu->touched[row]
                               ? (lanes & ~vec_lanes(vec_at_least(*tops[count], vec_of(VISIBLE_LINES)))) != 0
                               : cpu->nes->batch->base[row] < VISIBLE_LINES;
        count += shown ? 1 : 0;
    }
    const Vec reach =
        vec_blend(vec_has(cpu_row(cpu, ROW_CONTROL), CONTROL_TALL_SPRITES), vec_of(15), vec_of(7));
    Vec crowded = vec_of(0);
    for (uint32_t i = 0; i < count && count >= enough && (lanes & ~vec_lanes(crowded)) != 0; i++) {
        const Vec line = *tops[i];
        const Vec above = vec_blend(vec_at_least(line, reach), reach, line);
        const Vec highest = vec_sub(line, above);
        Vec covering = vec_of(0);
        for (uint32_t j = 0; j < count; j++) {
            covering = vec_sub(covering, vec_at_least(above, vec_sub(*tops[j], highest)));
        }
        crowded = vec_or(crowded, vec_without(vec_at_least(covering, vec_of(enough)),
                                              vec_at_least(line, vec_of(VISIBLE_LINES))));
    }
    cpu_store(cpu, ROW_CROWDING, vec_mask(lanes),
              vec_or(vec_add(reach, vec_of(1)), vec_bits(crowded, CROWDED)));
}
