// Something that a game did, and never does in normal play.
#pragma once

#include "workbench/code/calls.h"

// The most promising first.
typedef enum {
    GLITCH_RAM_CODE,
    GLITCH_LEVEL_SKIP,
    GLITCH_DATA_CODE,
    GLITCH_STACK_WRAP,
    GLITCH_OVERFLOW,
    GLITCH_JAM,
    GLITCH_OUT_OF_BOUNDS,
    GLITCH_NEW_LEVEL,
    GLITCH_OVERREAD,
    GLITCH_NEW_CODE,
    GLITCH_KINDS
} GlitchKind;

typedef struct {
    GlitchKind kind;
    uint64_t key;    // tells it from others of its kind
    CodePlace place; // of the instruction, if it is one
    CodePlace from;  // the instruction before, in a crash. Known only to a thorough detector
    uint8_t bytes[3];
    uint32_t address;  // that an index led to
    uint32_t which;    // of the level's expressions
    int32_t values[2]; // the index; the old and the new level; x and y; or how many instructions are new
} Glitch;

// After these, nothing that the CPU does means anything.
static inline bool glitch_is_crash(GlitchKind kind) {
    return kind == GLITCH_RAM_CODE || kind == GLITCH_DATA_CODE || kind == GLITCH_STACK_WRAP ||
           kind == GLITCH_JAM;
}

// What one frame showed in each lane: the first glitch of each kind.
typedef struct {
    LaneSet novel; // did something for the first time, which makes a good place to go on from
    LaneSet crashed;
    LaneSet lanes[GLITCH_KINDS];
    Glitch glitches[GLITCH_KINDS][LANES_LIMIT];
} Sightings;

static inline void sightings_add(Sightings *sightings, LaneSet lanes, const Glitch *glitch) {
    lanes &= ~sightings->crashed;
    FOR_EACH_LANE(lane, lanes & ~sightings->lanes[glitch->kind]) {
        sightings->glitches[glitch->kind][lane] = *glitch;
    }
    sightings->lanes[glitch->kind] |= lanes;
    sightings->crashed |= glitch_is_crash(glitch->kind) ? lanes : 0;
}
