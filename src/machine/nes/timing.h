// How regions and emulators differ, as data.
//
// The frame's clock starts where the last visible line ends, one line before vblank. The PPU's events are
// given in dots from there, and the CPU's time in cycles from there plus FIRST_CYCLE, which keeps the
// recent past positive.
#pragma once

#include "machine/nes/setup.h"

enum { LINE_DOTS = 341, VISIBLE_LINES = 240, FIRST_CYCLE = 64 };

// One step of the APU's frame sequencer that the CPU can observe.
typedef struct {
    uint16_t wait; // cycles since the step before
    bool clocks_lengths;
    bool raises_irq;
    uint8_t next;
} SequencerStep;

// A write to $4017 goes to step 0, or to this one for the five-step mode.
enum { FIVE_STEP_START = 5, SEQUENCER_STEPS = 9 };

typedef struct {
    int32_t cycle_clocks; // master clocks
    int32_t dot_clocks;
    int32_t lines;
    uint16_t dmc_periods[16];
    SequencerStep sequencer[SEQUENCER_STEPS];
    SequencerStep even_sequencer[SEQUENCER_STEPS]; // in equal quarters, as FCEUX has it
} RegionTiming;

typedef struct {
    // Power-on and reset.
    uint8_t dead_frames;   // the CPU runs, with no vblank
    bool starts_in_vblank; // and otherwise on the first visible line, or at dot 0 of a dead frame
    bool late_reset;       // it acts a frame after it is pressed
    bool reset_pushes;     // it takes 7 cycles and 3 bytes of stack, as an interrupt does
    bool reset_clears_registers;
    uint8_t ram_pattern[16];
    uint8_t ram_after_pattern; // if not 0, the pattern is not repeated and this byte fills the rest
    uint8_t cart_ram_fill;

    // Dots on the frame's clock.
    int32_t step_end; // where a movie's frame ends
    int32_t vblank;
    int32_t nmi_latched;
    int32_t nmi_taken;

    // Events fall between instructions, and the PPU is FCEUX's line-based one.
    bool coarse;
    // Quirks of the real chips: DMC fetches at their exact cycle, a PPU bus that decays.
    bool exact_bus;
} Timing;

extern const RegionTiming region_timings[2];
extern const Timing emulator_timings[EMULATOR_COUNT];
