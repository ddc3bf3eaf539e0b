// What the parts of a hunt share.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/random.h"
#include "search/hunt/detector.h"
#include "search/hunt/hunt.h"

enum { DETOUR_LIMIT = 2048, FINDINGS_OF_A_KIND = 64, FEWEST_NEW_INSTRUCTIONS = 12 };

// A savestate to go on from. The first ones lie on the movie, and have empty detours.
typedef struct {
    uint8_t *state;
    uint32_t leaves; // as in a Finding
    Detour detour;
    bool corrupt; // it follows an overflow or is out of bounds, so that only what that leads to is news
    uint32_t tries;
} Savestate;

// One thread's machine.
typedef struct {
    Machine *machine;
    Detector *detector;
    Random random;
    Input inputs[LANES_LIMIT][DETOUR_LIMIT];
    uint64_t steps;
    bool failed;
    Error error;
} Hunter;

struct Hunt {
    HuntRequest request;
    Baseline *baseline;
    Places places;
    Input buttons; // that random play may press
    Hunter *hunters;
    Machine *single; // one lane, which draws
    double deadline; // of the present phase; 0 for none
    atomic_uint_fast64_t next_job;

    pthread_mutex_t lock; // for the rest
    Savestate *savestates;
    size_t start_count;
    size_t savestate_count;
    size_t savestate_limit;
    Finding findings[GLITCH_KINDS * FINDINGS_OF_A_KIND];
    size_t finding_count;
};

bool hunt_must_stop(const Hunt *hunt);

// explore.c: one batch of random play.
bool hunt_explore(Hunt *hunt, Hunter *hunter);
// shorten.c: tries shorter and plainer ways to the same glitch, until none works or it is `deadline`.
void hunt_shorten(const Hunt *hunt, Hunter *hunter, Finding *finding, double deadline);

// findings.c. The first needs the lock, and keeps the shortest way to each glitch.
bool findings_offer(Hunt *hunt, const Glitch *glitch, const Savestate *from, const Input *inputs,
                    uint32_t count, Error *error);
bool detour_extend(Detour *detour, const Detour *from, const Input *inputs, uint32_t count, Error *error);
// Plays each finding again to fill in its details, drops repeats, and sorts the rest.
bool findings_review(Hunt *hunt, Error *error);
// Counts again what each finding of new code adds to those before it, and drops it if that is little.
bool findings_drop_covered(Hunt *hunt, Error *error);
