// Sprite 0 at the end of a frame. It takes a leader for each place that the sprite is in, and a search comes
// back to the same places all the time. So each run's log is kept: lanes that match it later get its answer
// with no run.
#pragma once

#include "machine/nes/ports.h"
#include "machine/nes/screen.h"
#include "machine/nes/vram.h"
#include "machine/nes/wide/chips.h"

INLINE HitMemo *memo_for(const Cpu *cpu, uint32_t lane) {
    const Vec *sprite = &cpu->rows[ROW_OAM];
    const uint32_t place = vec_lane(&sprite[0], lane) | vec_lane(&sprite[3], lane) * 0x100U |
                           vec_lane(&cpu->rows[ROW_SCROLL_X], lane) * 0x10000U |
                           vec_lane(&sprite[1], lane) * 0x1000000U;
    return &cpu->nes->hit_memos[(place + vec_lane(&sprite[2], lane) * 0x10001U) * 0x9E3779B1U >>
                                (32 - HIT_MEMO_BITS)];
}

INLINE LaneSet memo_lanes(const Cpu *cpu, const uint32_t *reads, uint32_t count) {
    return vec_lanes_with(differences_from(cpu, reads, reads + count), 0);
}

// Runs the test for the first of `lanes`, and returns those that it holds for.
static LaneSet memo_fill(Cpu *cpu, HitMemo *memo, LaneSet lanes) {
    Nes *nes = cpu->nes;
    Lane lane = lane_alone(nes, first_lane(lanes));
    lane.read_mark = reserve_marks(nes);
    lane.next_read = nes->row_reads;
    memo->hits = screen_hits_by_end(&lane);
    const uint32_t count = (uint32_t)(lane.next_read - nes->row_reads);
    memo->count = count <= COUNT_OF(memo->reads) ? (uint16_t)count : 0;
    memcpy(memo->reads, nes->row_reads, memo->count * sizeof *memo->reads);
    return lanes & memo_lanes(cpu, nes->row_reads, count);
}

static void finish_hit(Cpu *cpu, LaneSet lanes) {
    // With CHR RAM, or banks that depend on the tiles drawn before, the log is too long to keep.
    if (LANES == 1 || cpu->nes->chr_ram_row || cpu->nes->mapper->finish_lines) {
        chips_at_stop(cpu, port_finish_hit, lanes);
        return;
    }
    LaneSet hits = 0;
    for (LaneSet served = 0; lanes != 0; lanes &= ~served) {
        HitMemo *memo = memo_for(cpu, first_lane(lanes));
        served = memo->count > 0 ? lanes & memo_lanes(cpu, memo->reads, memo->count) : 0;
        served = served != 0 ? served : memo_fill(cpu, memo, lanes);
        hits |= memo->hits ? served : 0;
    }
    if (hits != 0) {
        cpu_store(cpu, ROW_STATUS, vec_mask(hits),
                  vec_or(cpu_row(cpu, ROW_STATUS), vec_of(STATUS_SPRITE_ZERO)));
    }
}
