// A movie, replayed one instruction at a time.
#pragma once

#include "machine/nes/observer.h"
#include "movie/game.h"

enum { STEP_ACCESSES = 4, STEP_NO_BANK = -1 };

// An instruction that has run. The registers are as it found them.
typedef struct {
    size_t frame;
    NesInstruction cpu;
    NesAccess accesses[STEP_ACCESSES]; // a pointer's bytes come first; those of an interrupt are left out
    uint32_t access_count;
    const Machine *machine;
} CodeStep;

typedef struct {
    size_t first_frame; // those before it run unwatched, at full speed
    size_t end_frame;
    bool (*take)(void *context, const CodeStep *step); // false ends the replay
    // Most of a frame is a wait loop, whose passes are skipped once one whole pass has been taken. This, if
    // set, is asked after each pass whether the steps taken since it was last asked make the rest matter.
    bool (*wants_pass)(void *context, const WaitLoop *loop);
    void *context;
    // May be NULL. Called before each watched frame, to choose the steps that are taken. At first all are.
    void (*set_traps)(void *context, NesTraps traps, size_t frame);
} CodeStepRun;

bool steps_run(const Game *game, const CodeStepRun *run, Error *error);

// The access to the memory that the instruction addresses; the write, if it modifies. NULL if there is none.
const NesAccess *step_operand(const CodeStep *step);

// The operand, or the last byte pushed or pulled. NULL if there is none.
static inline const NesAccess *step_last_access(const CodeStep *step) {
    return step->access_count > 0 ? &step->accesses[step->access_count - 1] : NULL;
}

static inline int32_t step_bank(int32_t rom_offset, uint32_t bank_size) {
    return rom_offset == NOT_IN_ROM ? STEP_NO_BANK : rom_offset / (int32_t)bank_size;
}
