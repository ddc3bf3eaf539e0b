// What happens to stopped lanes: interrupts, and the end of the frame.
#pragma once

#include "machine/nes/interrupts.h"
#include "machine/nes/wide/bus.h"
#include "machine/nes/wide/hit_memo.h"

static void roll_over(Cpu *cpu, LaneSet lanes) {
    const uint32_t before = word_lane(cpu_word(cpu, ROW_TIME), 0);
    finish_hit(cpu, lanes);
    chips_at_stop(cpu, port_finish_screen, lanes);
    chips_at_stop(cpu, port_roll_over, lanes);
    cpu->rolled |= lanes;
    cpu->nes->observed_cycles += before - word_lane(cpu_word(cpu, ROW_TIME), 0);
}

static void jump_through_vector(Cpu *cpu, LaneSet lanes, uint32_t vector) {
    for (uint32_t half = 0; half < 2; half++) {
        const Word address = word_of(vector + half);
        bus_gather(cpu, &address, lanes, 0);
        cpu_store(cpu, ROW_PC + half, vec_mask(lanes), cpu->data);
    }
}

static void push_entry(Cpu *cpu, LaneSet lanes) {
    for (LaneSet same = 0; lanes != 0; lanes &= ~same) {
        same = like_first(&cpu->rows[ROW_S], lanes);
        const uint32_t stack = vec_lane(&cpu->rows[ROW_S], first_lane(same));
        const Vec mask = vec_mask(same);
        cpu_store(cpu, ROW_STACK + stack, mask, cpu_row(cpu, ROW_PC + 1));
        cpu_store(cpu, ROW_STACK + (stack - 1) % 0x100, mask, cpu_row(cpu, ROW_PC));
        cpu_store(cpu, ROW_STACK + (stack - 2) % 0x100, mask,
                  vec_or(cpu_row(cpu, ROW_P), vec_of(FLAG_UNUSED)));
        cpu_store(cpu, ROW_S, mask, vec_of(stack - 3));
        cpu_store(cpu, ROW_P, mask, vec_or(cpu_row(cpu, ROW_P), vec_of(FLAG_INTERRUPT)));
        cpu_choose_due(cpu, mask);
    }
}

// Enters the interrupts that `outcomes` asks for, and returns the lanes that did.
static LaneSet enter_interrupts(Cpu *cpu, Vec outcomes, LaneSet lanes) {
    const LaneSet nmi = lanes & vec_lanes_with(outcomes, STOP_NMI);
    const LaneSet irq = lanes & vec_lanes_with(outcomes, STOP_IRQ);
    const LaneSet hijacked = lanes & vec_lanes_with(outcomes, STOP_HIJACK);
    push_entry(cpu, nmi | irq);
    if (OBSERVED && LANES == 1 && (nmi | irq) != 0) {
        cpu->nes->entered = nmi != 0 ? ENTERED_NMI : ENTERED_IRQ;
        cpu->nes->traps_next = cpu->reporting = true;
    }
    if ((nmi | hijacked) != 0) {
        jump_through_vector(cpu, nmi | hijacked, VECTOR_NMI);
    }
    if (irq != 0) {
        jump_through_vector(cpu, irq, VECTOR_IRQ);
    }
    return nmi | irq | hijacked;
}

// Deals with the stopped lanes, and returns those that run on.
static LaneSet service_events(Cpu *cpu, LaneSet lanes) {
    const bool ends_at_roll = cpu->nes->timing.step_end == 0 || cpu->run->in_call;
    LaneSet running = 0;
    while (lanes != 0) {
        vec_put(&cpu->data, cpu_row(cpu, ROW_P));
        chips_at_stop(cpu, port_service_events, lanes);
        const Vec outcomes = vec_copy(&cpu->data);
        const LaneSet rolling = lanes & vec_lanes_with(outcomes, STOP_ROLL_OVER);
        const LaneSet entered = enter_interrupts(cpu, outcomes, lanes);
        const LaneSet still_due =
            entered & vec_lanes(word_at_least(cpu_times(cpu, 0), word_copy(cpu_word(cpu, ROW_DUE))));
        running |= (lanes & vec_lanes_with(outcomes, STOP_RUN_ON)) | (entered & ~still_due);
        if (rolling != 0) {
            roll_over(cpu, rolling);
        }
        lanes = still_due | (ends_at_roll ? 0 : rolling);
    }
    return running;
}
