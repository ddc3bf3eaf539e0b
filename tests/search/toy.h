// A tiny game as a Machine, with a plain solver for it that shares no code with the search.
//
// A puck slides over a seeded maze. It has lag frames, a boot and a gate whose timers are hidden from the
// key, a stack with dead bytes, and a cell that jams the machine.
#pragma once

#include "machine/spec.h"
#include "search/search.h"

enum { TOY_SIDE = 16, TOY_SIZE = 512, TOY_INPUTS = 5, TOY_NO_ROUTE = -1 };
enum {
    TOY_X,
    TOY_Y,
    TOY_VX,
    TOY_VY,
    TOY_COINS,
    TOY_TIMER,
    TOY_LAG,
    TOY_SP,
    TOY_NOISE,
    TOY_HELD = 0xF0,
    TOY_STACK = 0x100
};

typedef struct {
    MachineSpec spec; // first, so that a machine can find the rest
    uint8_t map[TOY_SIDE][TOY_SIDE];
    uint8_t start[TOY_SIZE];
    uint8_t goal_x;
    uint8_t goal_y;
    bool brakes_only_when_moving; // a condition on the inputs
    PadCopies pad_copies;         // if there is one, the game keeps the last input, and only a press brakes
    SearchProblem problem;
} Toy;

// An exhaustive search for the far corner.
void toy_create(Toy *toy, uint64_t seed);
// Without walls, so that only momentum is in the way.
void toy_clear(Toy *toy);
// With the noise in the key, so that states never run out. `roles` holds TOY_SIZE.
void toy_create_endless(Toy *toy, uint8_t *roles);

// Makes it keep the last input, and gives it a brake at all times.
void toy_keep_pad(Toy *toy);

// The state after these inputs. Returns the frame count at which the goal first held, or TOY_NO_ROUTE.
int toy_play(const Toy *toy, const Route *route, uint8_t *state);

// Breadth-first, on whole positions. With `coast`, the fewest frames to the last input.
int toy_fewest_frames(const Toy *toy, uint32_t coast);
int toy_best_score(const Toy *toy, uint32_t frames);
int32_t toy_score(const Toy *toy, const uint8_t *state);
