// What a movie achieves, told by the game's memory: its milestones, in order. Another movie does all that it
// does if it passes the same milestones. No profile is needed to find them.
//
// Every milestone is a test of the state, not an event. So a movie that does two things in the other order
// passes both milestones when it has done the second.
#pragma once

#include "base/buffer.h"
#include "search/greenzone.h"

enum {
    MILESTONE_TEST_LIMIT = 24,
    MILESTONE_LIMIT = (1 << STAGE_BITS) - 1,
    MILESTONE_COAST = 600, // blank frames after the last input in which milestones may still come
};

// It holds if low <= (byte & mask) <= high.
typedef struct {
    uint32_t row;
    uint8_t mask;
    uint8_t low;
    uint8_t high;
} ByteTest;

typedef enum {
    MILESTONE_COUNT,  // a count or a flag takes a step: a level, a lap, an item
    MILESTONE_SCENE,  // many bytes change while the player has no control: a room is loaded
    MILESTONE_ENDING, // what the last inputs bring about
    MILESTONE_PLACE,  // where the player is after the last input, if the movie has no clear ending
} MilestoneKind;

typedef struct {
    MilestoneKind kind;
    uint32_t frame; // the movie has passed it after this many frames
    bool is_break;  // the player has no control here, so the movie can be split
    uint8_t needed; // how many of the tests must hold
    uint8_t test_count;
    ByteTest tests[MILESTONE_TEST_LIMIT];
} Milestone;

typedef struct {
    Milestone *items;
    uint32_t count;
    size_t capacity;
    uint8_t *watched; // by row: it is memory, and more than stack, scratch space, sprites or sound
    bool has_ending;  // they show what the last inputs are for
} Milestones;

typedef struct {
    const MachineSpec *spec;
    Greenzone *greenzone;   // it holds the movie, and the blank frames after it. No evaluator is bound to it
    Worker *lanes;          // for experiments; the more lanes it has, the faster
    const uint8_t *ignored; // for each row, whether the user has said that it does not count; may be NULL
    uint32_t limit;         // the most milestones to give
    // Asked often. If it returns true, the call ends early and its result is of no use.
    bool (*must_stop)(void *context);
    void *context;
} MilestoneQuery;

// Plays the movie three times, and makes some short experiments. Free the milestones either way.
bool milestones_find(const MilestoneQuery *query, Milestones *milestones, Error *error);
void milestones_free(Milestones *milestones);
bool milestones_add(Milestones *milestones, const Milestone *milestone, Error *error);

bool milestone_holds(const Milestone *milestone, const Batch *batch, uint32_t lane);
// How many of `count` milestones a lane has passed now, if it had passed `passed` of them a frame earlier.
uint32_t milestones_advance(const Milestone *milestones, uint32_t count, uint32_t passed, const Batch *batch,
                            uint32_t lane);
// In words such as "$00A8 reaches 5".
void milestone_describe(const Milestone *milestone, const Machine *machine, Buffer *text);

// Some milestones as an evaluator. A state's stage counts those that it has passed.
typedef struct {
    const Milestone *milestones;
    uint32_t count;
    const Evaluator *rules; // they give the position and the score; may be NULL
    uint16_t rules_stages;  // how many stages they have
    // The rules' goal, failures, stages and input conditions hold too, and it is a failure to reach their
    // goal before the last milestone. Otherwise the last milestone is the goal.
    bool obeys_rules;
} MilestoneRules;

// A state's stage is the milestones that it has passed, times this, plus the rules' own stage.
static inline uint32_t milestone_stages(const MilestoneRules *rules) {
    return rules->obeys_rules ? rules->rules_stages : 1;
}

// The rules must outlive it.
Evaluator milestone_evaluator(const MilestoneRules *rules);
