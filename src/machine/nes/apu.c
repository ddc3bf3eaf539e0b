#include "machine/nes/apu.h"

#include "base/memory.h"
#include "machine/nes/dmc.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/nearby_code.h"

enum { TONE_CHANNELS = 4, TRIANGLE = 2, ENABLE_DMC = 0x10 };
enum { MODE_REPEATING = 0x01, MODE_NO_IRQ = 0x40, MODE_FIVE_STEPS = 0x80 };

static const SequencerStep *sequencer(const Lane *lane) {
    return lane->nes->timing.sequencers[lane->nes->setup.region];
}

// From a step to its IRQ. QuickNES plans the first one after a write to $4017 a cycle earlier than the rest.
static int32_t irq_delay(Lane *lane) {
    return !lane->nes->timing.quicknes ? 0 : lane_get(lane, ROW_SEQUENCER_MODE) & MODE_REPEATING ? 2 : 1;
}

static void clock_lengths(Lane *lane) {
    for (uint32_t channel = 0; channel < TONE_CHANNELS; channel++) {
        if (!(lane_get(lane, ROW_CHANNELS_HALTED) >> channel & 1)) {
            const uint32_t length = lane_get(lane, ROW_LENGTHS + channel);
            lane_change(lane, ROW_LENGTHS + channel, length > 0 ? length - 1 : 0);
        }
    }
}

static void apu_sync(Lane *lane) {
    for (int32_t at = lane_get_word(lane, ROW_SEQUENCER_NEXT); lane_passed(lane, at - lane->access);) {
        const SequencerStep *step = &sequencer(lane)[lane_get(lane, ROW_SEQUENCER_STEP)];
        if (step->clocks_lengths) {
            clock_lengths(lane);
        }
        if (step->raises_irq && !(lane_get(lane, ROW_SEQUENCER_MODE) & MODE_NO_IRQ)) {
            interrupts_raise(lane, IRQ_FRAME, at + irq_delay(lane));
            lane_change(lane, ROW_SEQUENCER_MODE, lane->nes->timing.quicknes ? MODE_REPEATING : 0);
        }
        at += sequencer(lane)[step->next].wait;
        lane_put(lane, ROW_SEQUENCER_STEP, step->next);
        lane_put_word(lane, ROW_SEQUENCER_NEXT, at);
    }
}

// FCEUX counts an instruction's extra cycles only with the next one, and those of a sample fetch too, which
// dmc_settle_at_stop() has taken off `access`.
void apu_sync_at_stop(Lane *lane) {
    const int32_t access = lane->access;
    lane->access -= lane->nes->timing.fceux ? MOST_EXTRA_CYCLES : 0;
    apu_sync(lane);
    if (lane_passed(lane, lane_get_word(lane, ROW_SEQUENCER_NEXT) - access)) {
        lane->access = access - last_instruction_extra_cycles(lane);
        apu_sync(lane);
    }
    lane->access = 0;
}

int32_t apu_next_irq(Lane *lane) {
    if (lane_get(lane, ROW_SEQUENCER_MODE) & (MODE_NO_IRQ | MODE_FIVE_STEPS)) {
        return NEVER;
    }
    int32_t at = lane_get_word(lane, ROW_SEQUENCER_NEXT);
    for (const SequencerStep *step = &sequencer(lane)[lane_get(lane, ROW_SEQUENCER_STEP)];
         !step->raises_irq;) {
        step = &sequencer(lane)[step->next];
        at += step->wait;
    }
    return MIN(at + irq_delay(lane), NEVER);
}

uint8_t apu_read_status(Lane *lane) {
    // QuickNES reports the cycle before, and then clears the flag as of this one.
    const int32_t stale = lane->nes->timing.quicknes ? 1 : 0;
    dmc_settle_for_apu(lane, lane->access - 1);
    lane->access -= stale;
    apu_sync(lane);
    lane->access += stale;
    uint32_t status = lane_get(lane, ROW_IRQ_LINES) & (IRQ_FRAME | IRQ_DMC);
    for (uint32_t channel = 0; channel < TONE_CHANNELS; channel++) {
        status |= lane_get(lane, ROW_LENGTHS + channel) > 0 ? 1U << channel : 0;
    }
    status |= lane_get(lane, ROW_DMC_PLAYING) ? ENABLE_DMC : 0;
    apu_sync(lane);
    interrupts_acknowledge(lane, IRQ_FRAME);
    return (uint8_t)(status | (lane->nes->timing.cycle_exact ? lane_value(lane, 0x20) : 0));
}

static void write_halt(Lane *lane, uint32_t channel) {
    const uint32_t old = lane_get(lane, ROW_CHANNELS_HALTED);
    const bool halted = lane_value(lane, channel == TRIANGLE ? 0x80 : 0x20);
    if (halted != (old >> channel & 1)) {
        apu_sync(lane);
        lane_put(lane, ROW_CHANNELS_HALTED, old ^ 1U << channel);
    }
}

static void write_length(Lane *lane, uint32_t channel) {
    static const uint8_t lengths[32] = {10, 254, 20, 2,  40, 4,  80, 6,  160, 8,  60, 10, 14, 12, 26, 14,
                                        12, 16,  24, 18, 48, 20, 96, 22, 192, 24, 72, 26, 16, 28, 32, 30};
    if (lane_get(lane, ROW_CHANNELS_ENABLED) >> channel & 1) {
        apu_sync(lane);
        lane_put(lane, ROW_LENGTHS + channel, lengths[lane_value(lane, 0xF8) >> 3]);
    }
}

static void enable_channels(Lane *lane, uint32_t enabled) {
    lane_change(lane, ROW_CHANNELS_ENABLED, enabled);
    for (uint32_t channel = 0; channel < TONE_CHANNELS; channel++) {
        if (!(enabled >> channel & 1)) {
            lane_put(lane, ROW_LENGTHS + channel, 0);
        }
    }
}

static void start_sequence(Lane *lane, uint32_t mode, int32_t at) {
    const uint32_t step = mode & MODE_FIVE_STEPS ? FIVE_STEP_START : 0;
    lane_put(lane, ROW_SEQUENCER_MODE, mode);
    lane_put(lane, ROW_SEQUENCER_STEP, step);
    lane_put_word(lane, ROW_SEQUENCER_NEXT, at + sequencer(lane)[step].wait);
}

static void write_mode(Lane *lane) {
    const uint32_t mode = lane_value(lane, MODE_NO_IRQ | MODE_FIVE_STEPS);
    const Timing *timing = &lane->nes->timing;
    apu_sync(lane);
    if (mode & MODE_FIVE_STEPS) {
        clock_lengths(lane);
    }
    // The sequencer starts again on a cycle of the APU, which is every second one of the CPU.
    const int32_t now = lane_time(lane) + lane->access;
    const int32_t wait =
        timing->fceux ? 0 : (timing->quicknes ? 1 : 3) + (interrupts_is_odd_cycle(lane, now) ? 0 : 1);
    start_sequence(lane, mode, now + wait);
    if (timing->fceux || mode & MODE_NO_IRQ) {
        interrupts_acknowledge(lane, IRQ_FRAME);
    }
    interrupts_reschedule(lane);
}

void apu_write(Lane *lane) {
    const uint32_t port = lane->address % 32;
    dmc_settle_for_apu(lane, lane->access);
    if (port < 0x10) {
        (port % 4 == 0 ? write_halt : write_length)(lane, port / 4);
    } else if (port == 0x10) {
        dmc_write_control(lane);
    } else if (port == 0x12) {
        dmc_write_start(lane);
    } else if (port == 0x13) {
        lane_copy_value(lane, ROW_DMC_LENGTH);
    } else if (port == 0x15) {
        enable_channels(lane, lane_value(lane, 0x0F));
        dmc_enable(lane, lane_value(lane, ENABLE_DMC));
    } else {
        write_mode(lane);
    }
}

void apu_power_on(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    const int32_t now = lane->start;
    enable_channels(lane, 0);
    dmc_power_on(lane);
    if (timing->fceux) {
        // FCEUX starts a quarter before the end of the sequence.
        start_sequence(lane, 0, now - sequencer(lane)->wait / 2);
        lane_put(lane, ROW_SEQUENCER_STEP, 1);
        return;
    }
    lane_put(lane, ROW_CYCLE_PARITY, (uint32_t)now % 2);
    lane_put(lane, ROW_CHANNELS_HALTED, 0);
    start_sequence(lane, 0, timing->quicknes ? now + 2 : now - 2);
}

void apu_reset(Lane *lane) {
    enable_channels(lane, 0);
    start_sequence(lane, lane_get(lane, ROW_SEQUENCER_MODE), lane->start);
}
