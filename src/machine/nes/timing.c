#include "machine/nes/timing.h"

const char *const emulator_names[EMULATOR_COUNT] = {"console", "fceux", "neshawk", "quicknes"};

// The IRQ flag is set on three cycles running, and the lengths are clocked on the second of them.
#define SEQUENCER(half, end, long_end)                                                                       \
    {                                                                                                        \
        {half, true, false, 1}, {(end) - (half)-1, false, true, 2}, {1, true, true, 3}, {1, false, true, 0}, \
            {0}, {half, true, false, 6}, {(long_end) - (half), true, false, 7},                              \
            {(half) + 1, true, false, 6},                                                                    \
    }

// In equal quarters, as FCEUX has it.
#define EVEN_SEQUENCER(half)                                                                                 \
    {                                                                                                        \
        {half, true, false, 1}, {half, true, true, 0}, {0}, {0}, {0}, {half, true, false, 6},                \
            {((half)*3 + 1) / 2, true, false, 7}, {half, true, false, 8}, {(half)*3 / 2, true, false, 5},    \
    }

// Each step is counted to the cycle from which a write sees it.
#define QUICKNES_SEQUENCER                                                                                   \
    {                                                                                                        \
        {14914, true, false, 1}, {14916, true, true, 0}, {0}, {0}, {0}, {14914, true, false, 6},             \
            {22368, true, false, 5},                                                                         \
    }

const RegionTiming region_timings[2] = {
    [REGION_NTSC] = {.cycle_clocks = 12,
                     .dot_clocks = 4,
                     .lines = 262,
                     .first_cycle_clocks = 12,
                     .dmc_periods = {428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72,
                                     54}},
    [REGION_PAL] = {.cycle_clocks = 16,
                    .dot_clocks = 5,
                    .lines = 312,
                    .first_cycle_clocks = 17,
                    .dmc_periods = {398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66,
                                    50}},
};

#define STRIPED_RAM .ram_pattern = {0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF}
// A read of $2002 in the first two dots of vblank still cancels the NMI.
#define CONSOLE_VBLANK .vblank = LINE_DOTS + 1, .nmi_latched = LINE_DOTS + 3, .nmi_taken = LINE_DOTS + 6
#define CONSOLE_CHIPS                                                                                        \
    .cycle_exact = true, .sequencers = {SEQUENCER(14913, 29829, 37281), SEQUENCER(16627, 33253, 41565)},     \
    STRIPED_RAM, CONSOLE_VBLANK, .vblank_end = 1, .scroll_copied = 304, .short_frame_settled = 338,          \
    .line_end = 257

const Timing emulator_timings[EMULATOR_COUNT] = {
    [EMULATOR_CONSOLE] = {CONSOLE_CHIPS, .hardware = true},
    // FCEUX 2.6.5 with its old PPU: FCEUPPU_Loop in ppu.cpp.
    [EMULATOR_FCEUX] = {.fceux = true,
                        .sequencers = {EVEN_SEQUENCER(14915), EVEN_SEQUENCER(16626)},
                        STRIPED_RAM,
                        .dead_frames = 2,
                        .vblank = LINE_DOTS,
                        .nmi_latched = LINE_DOTS + 12,
                        .nmi_taken = LINE_DOTS + 12,
                        .scroll_copied = 325,
                        .short_frame_settled = 338,
                        .line_end = 262},
    // FrameAdvance in NES.Core.cs.
    [EMULATOR_NESHAWK] = {CONSOLE_CHIPS, .late_reset = true, .step_end = LINE_DOTS + 1,
                          .ends_within_instruction = true, .lags_without_latch = true},
    // quickerNES: emulate_frame_ in core.hpp, and ppu.cpp. It has no PAL.
    [EMULATOR_QUICKNES] = {.quicknes = true,
                           .sequencers = {QUICKNES_SEQUENCER, QUICKNES_SEQUENCER},
                           .ram_pattern = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xF7, 0xEF, 0xDF,
                                           0xFF, 0xFF, 0xFF, 0xFF, 0xBF},
                           .ram_after_pattern = 0xFF,
                           .other_ram_fill = 0xFF,
                           CONSOLE_VBLANK,
                           .step_end = LINE_DOTS + 1,
                           .scroll_copied = 304,
                           .short_frame_settled = 327,
                           .line_end = 254},
};
