// Skips the passes of a wait loop (wait_loop.h) by arithmetic. Each lane lands on the last pass before it is
// due and runs that one for real, so it stops on just the instruction and cycle that it would have reached.
#pragma once

#include "machine/nes/wait_loop.h"
#include "machine/nes/wide/groups.h"

static void skip_passes(Cpu *cpu, const WaitLoop *loop) {
    const Word now = cpu_times(cpu, cpu_clock(cpu));
    Word bound = word_copy(cpu_word(cpu, ROW_DUE));
    if (loop->reads_status) {
        const Vec later = word_at_least(cpu->status_holds, bound);
        bound = (Word){vec_blend(later, bound.low, cpu->status_holds.low),
                       vec_blend(later, bound.high, cpu->status_holds.high)};
    }
    // A counter leaves its mark on the flags, so one whole pass must follow the skip.
    const int32_t spare = 1 + (loop->counter_step != 0 ? loop->cycles : 0);
    const uint16_t cycles = (uint16_t)loop->cycles;
    const float per_cycle = 1.0F / (float)cycles;
    uint8_t passes[LANES];
    uint8_t skipped[2][LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const int32_t room =
            MAX((int32_t)word_lane(&bound, lane) - (int32_t)word_lane(&now, lane) - spare, 0);
        const uint16_t count = (uint16_t)(int32_t)(((float)room + 0.5F) * per_cycle);
        passes[lane] = (uint8_t)count;
        skipped[0][lane] = (uint8_t)(count * cycles);
        skipped[1][lane] = (uint8_t)((uint16_t)(count * cycles) >> 8);
    }
    Word time;
    Vec steps;
    memcpy(&time, skipped, sizeof time);
    memcpy(&steps, passes, sizeof steps);
    *(Word *)&cpu->rows[ROW_TIME] = word_add(
        *cpu_word(cpu, ROW_TIME), (Word){vec_and(time.low, cpu->mask), vec_and(time.high, cpu->mask)});
    steps = loop->counter_step < 0 ? vec_sub(vec_of(0), steps) : steps;
    if (loop->counter_row == ROW_X || loop->counter_row == ROW_Y) {
        Vec *counter = loop->counter_row == ROW_X ? &cpu->live.x : &cpu->live.y;
        *counter = vec_add(*counter, steps);
    } else if (loop->counter_step != 0) {
        cpu_store(cpu, loop->counter_row, cpu->mask, vec_add(cpu_row(cpu, loop->counter_row), steps));
    }
    cpu_check_times(cpu);
}

static bool observer_wants_pass(const Cpu *cpu, const WaitLoop *loop) {
    const NesObserver *observer = &cpu->nes->observer;
    return observer->wants_pass && observer->wants_pass(observer->context, loop);
}

// The running group has just jumped to `start` from the instruction whose last byte is `closer`, and that
// instruction may close a wait loop.
OUT_OF_LINE void skip_idle_loop(Cpu *cpu, const uint8_t *start, const uint8_t *closer) {
    WaitLoop loop;
    uint8_t *verdict = cpu->nes->prg + (closer - cpu->nes->prg) + cpu->verdict_offset;
    const size_t size = (size_t)(closer - start) + 1;
    const bool watched = cpu->probe_place == cpu->place;
    const bool in_one_page = cpu->place % PRG_PAGE + size <= PRG_PAGE;
    const bool possible = size - 1 < LONGEST_WAIT_LOOP && in_one_page && !cpu->nes->setup.runs_idle_loops;
    if (!possible || *verdict == LOOP_UNSEEN || watched) {
        const bool waits = possible && wait_loop_analyse(start, (uint16_t)cpu->place, (uint32_t)size, &loop);
        *verdict = waits ? LOOP_WAITS : LOOP_WORKS;
    }
    if (*verdict == LOOP_WORKS || (OBSERVED && !cpu->nes->observer.skips_waits)) {
        cpu->probe_place = PLACE_NONE;
        return;
    }
    if (watched && cpu_clock(cpu) - cpu->probe_clock == loop.cycles &&
        !(OBSERVED && observer_wants_pass(cpu, &loop))) {
        skip_passes(cpu, &loop);
        cpu->probe_place = PLACE_NONE;
    } else if (cpu->waiting_count > 0 &&
               (cpu->next_place < PLACE_WAITING || cpu->next_place <= (cpu->place | PLACE_WAITING))) {
        cpu->place |= PLACE_WAITING;
    } else {
        cpu->probe_place = cpu->place;
        cpu->probe_clock = cpu_clock(cpu);
    }
}
