// A counter of CPU cycles that raises the IRQ when it runs out. Many boards have one, and each emulator has
// its own idea of when that is and of what follows. A counter that counts up is kept as what it has left.
#pragma once

#include "machine/nes/cycle_counter.h"

enum {
    COUNTDOWN_LEFT = ROW_MAPPER + MAPPER_ROWS - 5, // word
    COUNTDOWN_RELOAD = COUNTDOWN_LEFT + 2,         // word
    COUNTDOWN_RUNS = COUNTDOWN_RELOAD + 2,
};

typedef enum {
    THEN_STOPS_AT_ONES, // and must be enabled again, like the next
    THEN_STOPS_AT_ZERO,
    THEN_STAYS_AT_ZERO,
    THEN_WRAPS,
    THEN_RELOADS,
} CountdownEnd;

struct Countdown {
    int32_t extra; // it runs out after this many cycles more than it holds
    CountdownEnd end;
    uint16_t frozen;    // bits that do not count
    bool is_signed;     // with its top bit set, it has run out already
    bool idles_at_zero; // otherwise it then runs out on the next cycle
    bool silent;        // it raises no IRQ
};

void countdown_clock(Lane *lane, int32_t clocks);
int32_t countdown_clocks_left(Lane *lane);

#define COUNTDOWN(rule)                                                                                      \
    .irq = &cycle_counter, .clock_counter = countdown_clock, .clocks_until_irq = countdown_clocks_left,      \
    .countdown = (rule)

uint32_t countdown_read(Lane *lane);
// These two set the bits of `mask`.
void countdown_write(Lane *lane, uint32_t mask, uint32_t value);
void countdown_write_reload(Lane *lane, uint32_t mask, uint32_t value);
void countdown_reload(Lane *lane);
// `runs` is 0 to stop it, and otherwise stays in COUNTDOWN_RUNS for the rule to read.
void countdown_run(Lane *lane, uint32_t runs);
void countdown_acknowledge(Lane *lane);
