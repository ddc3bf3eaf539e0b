// Plays trials in the lanes of one machine, on one thread.
//
// An outcome depends only on its trial: not on the lane, on what else is in the air, or on how often the
// rollout was put aside.
#pragma once

#include "search/moves/sweep.h"

typedef struct RolloutRunner RolloutRunner;

// Takes over the machine, even on failure. `capacity` is the most shots that it has in the air at once.
RolloutRunner *rollout_runner_open(const MoveSpec *move, Machine *machine, uint32_t capacity, Error *error);
void rollout_runner_close(RolloutRunner *runner);

Machine *rollout_runner_machine(const RolloutRunner *runner);
// Frames emulated, probes included.
uint64_t rollout_runner_steps(const RolloutRunner *runner);

// Drops what was in the air. The sweep has a trial.
void rollout_runner_begin(RolloutRunner *runner, const ShotSweep *sweep);
// How many more trials it can take now.
uint32_t rollout_runner_room(const RolloutRunner *runner);
// Takes trials of the sweep, by their indexes.
void rollout_runner_add(RolloutRunner *runner, size_t first, uint32_t count);
// Plays one frame. Returns false once every trial that it took has its outcome.
bool rollout_runner_advance(RolloutRunner *runner);
