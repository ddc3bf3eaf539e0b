// What the CPU can observe of the APU's tone channels: length counters and the frame IRQ. It makes no sound.
#pragma once

#include "machine/nes/lane.h"

// Whether a write to this port, from $4000 to $401F, can ever be observed.
static inline bool apu_port_matters(uint32_t address) {
    const uint32_t halts_and_lengths = 0x9999;
    const uint32_t others = 1U << 0x10 | 1U << 0x12 | 1U << 0x13 | 1U << 0x15 | 1U << 0x17;
    return (halts_and_lengths | others) >> (address % 32) & 1;
}

void apu_sync_at_stop(Lane *lane);
uint8_t apu_read_status(Lane *lane);
void apu_write(Lane *lane);

// The cycle at which the sequencer will raise its IRQ if no register changes, or NEVER.
int32_t apu_next_irq(Lane *lane);

// These two act at the lane's start. The second is for the real chip, which keeps its mode and its timers.
void apu_power_on(Lane *lane);
void apu_reset(Lane *lane);
