#include "machine/nes/dmc.h"

#include "base/memory.h"
#include "machine/nes/dmc_channel.h"
#include "machine/nes/dmc_fceux.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/opcodes.h"

enum { SAMPLE_BASE = 0xC000, SAMPLE_ALIGNMENT = 64 };
// The real timer's first bit is long.
enum { FIRST_BIT_CYCLES = 1019 };

static void start_sample(Lane *lane) {
    lane_put_word(lane, ROW_DMC_REMAINING, lane_get(lane, ROW_DMC_LENGTH) * 16 + 1);
    if (lane->nes->timing.cycle_exact) {
        lane_put_word(lane, ROW_DMC_ADDRESS, SAMPLE_BASE + lane_get(lane, ROW_DMC_START) * SAMPLE_ALIGNMENT);
    }
}

void dmc_fetch(Lane *lane, int32_t irq_at, int32_t stolen) {
    lane->delay += stolen;
    lane_put(lane, ROW_DMC_BUFFERED, 1);
    const int32_t remaining = lane_get_word(lane, ROW_DMC_REMAINING) - 1;
    const uint8_t control = lane_get(lane, ROW_DMC_CONTROL);
    lane_put_word(lane, ROW_DMC_REMAINING, remaining);
    if (remaining == 0 && control & DMC_LOOP) {
        start_sample(lane);
    } else if (remaining == 0) {
        lane_put(lane, ROW_DMC_PLAYING, DMC_STOPPED);
        if (control & DMC_IRQ) {
            interrupts_raise(lane, IRQ_DMC, irq_at);
        }
    }
}

static void time_next_byte(Lane *lane) {
    lane_put_word(lane, ROW_DMC_EMPTIES, dmc_next_emptying(lane) + 8 * dmc_bit_cycles(lane));
}

void dmc_refill(Lane *lane) {
    const int32_t at = dmc_next_emptying(lane);
    time_next_byte(lane);
    dmc_fetch(lane, at, STOLEN_CYCLES);
}

// With nothing to fetch, only the timer runs.
static void run_idle(Lane *lane, int32_t cycles_after_start) {
    if (lane_get(lane, ROW_DMC_PLAYING)) {
        return;
    }
    int32_t at = dmc_next_emptying(lane);
    if (lane_passed(lane, at - cycles_after_start)) {
        const int32_t byte_cycles = 8 * dmc_bit_cycles(lane);
        while (lane_passed(lane, at - cycles_after_start)) {
            at += byte_cycles;
        }
        lane_put_word(lane, ROW_DMC_EMPTIES, at);
        lane_change(lane, ROW_DMC_BUFFERED, 0);
    }
}

// From here to dmc_settle(), the timing is cycle-exact.

// When the next fetch asks the CPU to halt.
static int32_t next_halt(Lane *lane) {
    const int32_t load = lane_get_word(lane, ROW_DMC_LOAD);
    return load != 0 ? load : dmc_next_emptying(lane);
}

static bool halts_by(Lane *lane, int32_t cycles_after_start) {
    return lane_get(lane, ROW_DMC_PLAYING) && lane_passed(lane, next_halt(lane) - cycles_after_start);
}

static void stop_playing(Lane *lane) {
    lane_put(lane, ROW_DMC_PLAYING, DMC_STOPPED);
    lane_put_word(lane, ROW_DMC_REMAINING, 0);
    lane_put_word(lane, ROW_DMC_LOAD, 0);
}

// Makes the next fetch, which ends just before the cycle `end`.
static void read_sample(Lane *lane, int32_t end, int32_t stolen) {
    const bool last = lane_get(lane, ROW_DMC_PLAYING) != DMC_PLAYING;
    const int32_t address = lane_get_word(lane, ROW_DMC_ADDRESS);
    lane_put(lane, ROW_DMC_SAMPLE, lane_read_prg(lane, (uint16_t)address));
    lane_put_word(lane, ROW_DMC_ADDRESS, (address + 1) | 0x8000);
    lane_put_word(lane, ROW_DMC_LOAD, 0);
    // The buffer is empty until then, so the timer has nothing to take.
    if (dmc_next_emptying(lane) <= end) {
        time_next_byte(lane);
    }
    dmc_fetch(lane, end, stolen);
    if (last) {
        stop_playing(lane);
    } else if (!lane_get(lane, ROW_DMC_PLAYING) && dmc_next_emptying(lane) == end + 2) {
        // The timer asks for another byte before it has heard that there is none.
        lane_put(lane, ROW_DMC_PLAYING, DMC_ABORTED_FETCH);
    }
}

// The CPU halts after `writes` cycles in which it could not. A fetch ends in step with the APU.
static void halt_cpu(Lane *lane, int32_t writes) {
    if (lane_get(lane, ROW_DMC_PLAYING) == DMC_ABORTED_FETCH) {
        lane->delay += writes == 0;
        stop_playing(lane);
        return;
    }
    const int32_t halt = next_halt(lane) + writes;
    const int32_t stolen = interrupts_is_odd_cycle(lane, halt) ? STOLEN_CYCLES : STOLEN_CYCLES - 1;
    read_sample(lane, halt + stolen, stolen);
}

// How many cycles in a row the instruction writes, from the one that is `cycles_left` before its end.
static int32_t writes_from(const Opcode *last, int32_t cycles_left) {
    const Access access = opcode_access(last);
    const bool pushes = last->operation == OP_PHA || last->operation == OP_PHP;
    const int32_t after_writes = last->operation == OP_JSR ? 1 : last->operation == OP_BRK ? 2 : 0;
    const int32_t writes = last->operation == OP_BRK                              ? 3
                           : access == ACCESS_MODIFY || last->operation == OP_JSR ? 2
                           : access == ACCESS_WRITE || pushes                     ? 1
                                                                                  : 0;
    const int32_t waited = cycles_left - after_writes;
    return waited > 0 && waited <= writes ? waited : 0;
}

void dmc_settle(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    if (!lane_get(lane, ROW_DMC_PLAYING)) {
        return;
    }
    if (timing->fceux) {
        dmc_fceux_settle(lane);
    } else if (timing->cycle_exact && halts_by(lane, lane->access - 1)) {
        while (halts_by(lane, lane->access - 1)) {
            halt_cpu(lane, 0);
        }
        interrupts_reschedule(lane);
    }
}

// QuickNES fetches during an instruction only for an access to the APU, which does not feel the delay.
void dmc_settle_for_apu(Lane *lane, int32_t cycles_after_start) {
    if (lane->nes->timing.quicknes && dmc_empties_by(lane, cycles_after_start)) {
        dmc_refill(lane);
        lane->access -= STOLEN_CYCLES;
        interrupts_reschedule(lane);
    }
}

void dmc_settle_at_stop(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    if (timing->cycle_exact) {
        while (halts_by(lane, -1)) {
            halt_cpu(lane,
                     writes_from(&opcodes[lane_get(lane, ROW_LAST)], lane_time(lane) - next_halt(lane)));
        }
    } else if (timing->quicknes) {
        while (dmc_empties_by(lane, 0)) {
            dmc_refill(lane);
        }
    } else if (lane_get(lane, ROW_DMC_PLAYING)) {
        dmc_fceux_settle_at_stop(lane);
    }
}

void dmc_pass_entry(Lane *lane) {
    if (!lane->nes->timing.fceux) {
        dmc_settle_at_stop(lane);
    } else if (lane_get(lane, ROW_DMC_PLAYING)) {
        dmc_fceux_pass_entry(lane);
    }
}

uint8_t dmc_halt_read(Lane *lane) {
    if (!lane->nes->timing.cycle_exact || !halts_by(lane, lane->access)) {
        return 0;
    }
    const bool aborted = lane_get(lane, ROW_DMC_PLAYING) == DMC_ABORTED_FETCH;
    const uint32_t low_bits = lane_get(lane, ROW_DMC_ADDRESS) % 32;
    halt_cpu(lane, 0);
    interrupts_reschedule(lane);
    // The APU takes the low bits of the sample's address for the port. Where they name the same pad, the
    // halted read and the last one run together.
    const uint32_t own = lane->address % 32;
    const uint32_t pads = lane->nes->setup.region != REGION_NTSC ? 0
                          : low_bits == own                      ? 0
                          : low_bits == (own ^ 1)                ? HALT_CLOCKS_PAD | HALT_CLOCKS_OTHER_PAD
                                                                 : HALT_CLOCKS_PAD;
    return (uint8_t)(aborted ? 0 : HALT_FETCHED | pads);
}

int32_t dmc_halt_within(Lane *lane, int32_t cycles) {
    if (!halts_by(lane, cycles - 2)) {
        return 0;
    }
    return interrupts_is_odd_cycle(lane, next_halt(lane)) ? STOLEN_CYCLES : STOLEN_CYCLES - 1;
}

void dmc_settle_in_dma(Lane *lane, int32_t cycles) {
    if (lane->nes->timing.fceux) {
        if (lane_get(lane, ROW_DMC_PLAYING)) {
            dmc_fceux_settle_in_dma(lane, cycles);
        }
        return;
    }
    // The real CPU is halted already, so a fetch costs only its own cycle and one to get in step again. At
    // the very end, the halt is partly its own.
    while (halts_by(lane, cycles - 1)) {
        const int32_t halt = next_halt(lane);
        const int32_t end = halt + (interrupts_is_odd_cycle(lane, halt) ? STOLEN_CYCLES : STOLEN_CYCLES - 1);
        const int32_t after_copy = end - lane_time(lane) - cycles;
        if (lane_get(lane, ROW_DMC_PLAYING) == DMC_ABORTED_FETCH) {
            stop_playing(lane);
        } else {
            read_sample(lane, end, after_copy > 0 ? after_copy : 2);
        }
    }
}

int32_t dmc_stop_for(Lane *lane, int32_t deadline) {
    const Timing *timing = &lane->nes->timing;
    if (!lane_get(lane, ROW_DMC_PLAYING)) {
        return deadline;
    }
    if (timing->fceux) {
        return dmc_fceux_stop_for(lane, deadline);
    }
    const int32_t stop = timing->cycle_exact ? next_halt(lane) + 1 : dmc_next_emptying(lane);
    return MIN(deadline, stop);
}

void dmc_watch(Lane *lane, int32_t time) {
    if (lane->nes->timing.fceux && lane_get(lane, ROW_DMC_PLAYING)) {
        dmc_fceux_watch(lane, time);
    }
}

// The bit under way ends at the old rate, and the rest of the byte goes at the new one.
static void change_rate(Lane *lane, int32_t new_cycles) {
    run_idle(lane, lane->access);
    const int32_t old_cycles = dmc_bit_cycles(lane);
    int32_t bit_end = dmc_next_emptying(lane);
    int32_t later_bits = 0;
    for (; later_bits < 7 && !lane_passed(lane, bit_end - old_cycles - lane->access); later_bits++) {
        bit_end -= old_cycles;
    }
    lane_put_word(lane, ROW_DMC_EMPTIES, bit_end + later_bits * new_cycles);
}

void dmc_write_control(Lane *lane) {
    const uint8_t control = lane_value(lane, DMC_IRQ | DMC_LOOP | DMC_RATE);
    const uint8_t changed = control ^ lane_get(lane, ROW_DMC_CONTROL);
    if (changed & DMC_RATE) {
        change_rate(lane, lane->nes->region->dmc_periods[control & DMC_RATE]);
    }
    if (changed) {
        lane_put(lane, ROW_DMC_CONTROL, control);
        interrupts_reschedule(lane);
    }
    if (!(control & DMC_IRQ)) {
        interrupts_acknowledge(lane, IRQ_DMC);
    }
}

void dmc_write_start(Lane *lane) {
    if (lane->nes->timing.cycle_exact) {
        lane_copy_value(lane, ROW_DMC_START);
    }
}

static void disable(Lane *lane) {
    const bool exact = lane->nes->timing.cycle_exact;
    if (exact && (halts_by(lane, lane->access + 1) || lane_get_word(lane, ROW_DMC_LOAD) != 0)) {
        lane_put(lane, ROW_DMC_PLAYING, DMC_LAST_FETCH);
    } else if (exact && halts_by(lane, lane->access + 3)) {
        lane_put(lane, ROW_DMC_PLAYING, DMC_ABORTED_FETCH);
    } else {
        lane_put(lane, ROW_DMC_PLAYING, DMC_STOPPED);
        lane_put_word(lane, ROW_DMC_REMAINING, 0);
    }
}

static void enable(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    run_idle(lane, lane->access);
    lane_put(lane, ROW_DMC_PLAYING, DMC_PLAYING);
    start_sample(lane);
    if (!dmc_buffer_is_empty(lane)) {
        return;
    }
    const int32_t now = lane_time(lane) + lane->access;
    if (timing->cycle_exact) {
        lane_put_word(lane, ROW_DMC_LOAD, now + (interrupts_is_odd_cycle(lane, now) ? 3 : 4));
    } else if (timing->quicknes) {
        dmc_fetch(lane, now, STOLEN_CYCLES);
    } else {
        lane_put_word(lane, ROW_DMC_SEEN, now);
    }
}

void dmc_enable(Lane *lane, bool enabled) {
    interrupts_acknowledge(lane, IRQ_DMC);
    if (enabled != (lane_get(lane, ROW_DMC_PLAYING) != DMC_STOPPED)) {
        (enabled ? enable : disable)(lane);
        interrupts_reschedule(lane);
    }
}

void dmc_stop(Lane *lane) {
    stop_playing(lane);
    run_idle(lane, -1);
}

void dmc_power_on(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    stop_playing(lane);
    lane_put(lane, ROW_DMC_BUFFERED, 0);
    lane_put(lane, ROW_DMC_LENGTH, 0);
    lane_put(lane, ROW_DMC_CONTROL, timing->fceux ? lane_get(lane, ROW_DMC_CONTROL) & DMC_RATE : 0);
    const int32_t first_bit = timing->cycle_exact ? FIRST_BIT_CYCLES : 1;
    lane_put_word(lane, ROW_DMC_EMPTIES,
                  lane->start + first_bit + (timing->quicknes ? 0 : 7 * dmc_bit_cycles(lane)));
}

void dmc_shift_time(Lane *lane, int32_t cycles) {
    run_idle(lane, 0);
    lane_shift_time(lane, ROW_DMC_EMPTIES, cycles);
    lane_shift_time(lane, ROW_DMC_SEEN, cycles);
}
