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
    int32_t first_cycle_clocks; // from the PPU's start at power-on to the CPU's first cycle
    uint16_t dmc_periods[16];
} RegionTiming;

typedef struct {
    // The model of the chips. Exactly one of the first three holds.
    bool cycle_exact; // every access and every sample fetch falls on its own cycle
    bool fceux;       // events fall between instructions, and the PPU draws a line at a time
    bool quicknes;    // accesses fall on their cycle, but interrupts and sample fetches between instructions
    bool hardware;    // cycle-exact, with what test ROMs find on a console and NesHawk leaves out
    SequencerStep sequencers[2][SEQUENCER_STEPS]; // for each Region

    // Power-on and reset.
    uint8_t dead_frames; // the CPU runs, with no vblank
    bool late_reset;     // Reset and Power act a frame after they are pressed
    uint8_t ram_pattern[16];
    uint8_t ram_after_pattern; // if not 0, the pattern is not repeated and this byte fills the rest
    uint8_t other_ram_fill;    // of cartridge RAM and video memory

    // Dots on the frame's clock.
    int32_t step_end; // where a movie's frame ends
    int32_t vblank;
    int32_t nmi_latched;
    int32_t nmi_taken;
    // Dots of the pre-render line.
    int32_t vblank_end;
    int32_t scroll_copied;
    int32_t short_frame_settled;
    // The dot of a visible line from which a change is too late for it.
    int32_t line_end;

    bool ends_within_instruction; // see step_end.h
    bool lags_without_latch;      // a frame that reads the pads, but does not latch them, is a lag frame
} Timing;

extern const RegionTiming region_timings[2];
extern const Timing emulator_timings[EMULATOR_COUNT];
