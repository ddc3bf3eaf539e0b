// Watches the lanes of one machine for glitches, and for anything that it has not seen before. It keeps a
// trap only where something is left to see, so known code runs at nearly full speed.
#pragma once

#include "search/hunt/baseline.h"
#include "search/hunt/places.h"

typedef struct Detector Detector;

// A thorough one sees every instruction of its one lane, and so knows where a crash came from.
Detector *detector_open(const Baseline *baseline, const Places *places, Machine *machine, bool thorough,
                        Error *error);
// Before its machine. Harmless on NULL.
void detector_close(Detector *detector);

// New code is a glitch only the first time. From now on it is that glitch's code, every time, and no other.
void detector_expect(Detector *detector, const Glitch *glitch);

bool detector_has_seen(const Detector *detector, int32_t offset);

// Call it when states have been loaded. `frames` is how many each lane has run since power-on.
void detector_begin(Detector *detector, const uint32_t *frames);
// Runs a frame. The result is good until the next.
const Sightings *detector_step(Detector *detector, const Input *inputs, LaneSet lanes);
