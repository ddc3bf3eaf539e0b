// Asks whether the player has control, by trying buttons for one frame and undoing them.
#pragma once

#include "search/moves/move.h"
#include "search/moves/savestate_pool.h"

// Those of `lanes` in which no button leaves the dial's value alone, and `more` and `less` change it in
// different ways. `context` reads `machine`, whose batch is the savestates's. Adds the frames emulated to
// `steps`.
LaneSet probe_control(const StepValue *dial, Machine *machine, SavestatePool *savestates,
                      const ExprContext *context, LaneSet lanes, uint64_t *steps);
