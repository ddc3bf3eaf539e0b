// Plays trials in the lanes of one machine, on one thread.
//
// An outcome depends only on its trial: not on the lane, on what else is in the air, or on how often the
// flight was put aside.
#pragma once

#include "search/moves/trial.h"

typedef struct Pilot Pilot;

// Takes over the machine, even on failure. `capacity` is the most shots that it has in the air at once.
Pilot *pilot_open(const Move *move, Machine *machine, uint32_t capacity, Error *error);
void pilot_close(Pilot *pilot);

Machine *pilot_machine(const Pilot *pilot);
// Frames emulated, probes included.
uint64_t pilot_steps(const Pilot *pilot);

// Drops what was in the air. The sweep has a trial.
void pilot_begin(Pilot *pilot, const Sweep *sweep);
// How many more trials it can take now.
uint32_t pilot_room(const Pilot *pilot);
// Takes trials of the sweep, by their indexes.
void pilot_add(Pilot *pilot, size_t first, uint32_t count);
// Plays one frame. Returns false once every trial that it took has its outcome.
bool pilot_advance(Pilot *pilot);
