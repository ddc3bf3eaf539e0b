// What a search asks about the states that it makes. A profile's expressions are one evaluator (rules.h);
// another may wrap it. Every answer must depend only on that lane's state and on the fields given for that
// lane.
#pragma once

#include "machine/machine.h"

enum { STAGE_BITS = 13 };

// A zone from this one up is a single place, wherever its states are. So an evaluator can give some kind of
// state a share of the beam to itself.
enum { ZONE_ONE_PLACE = INT32_MAX - 15 };

// One batch, just stepped.
typedef struct {
    Machine *machine;
    const Input *inputs; // that each lane was stepped on; of no use at depth 0
    LaneSet polled;      // as StepResult.polled
    LaneSet active;
    uint32_t depth;         // frames since the start, this one included; 0 for the start state itself
    const uint32_t *depths; // if the lanes differ in that, one for each; otherwise NULL

    // These arrive as the parent's and are kept with the child. The stage is part of the state's key, and a
    // later stage beats any score. The carried word is the evaluator's own, except under the auto strategy.
    uint16_t stage[LANES_LIMIT];
    uint64_t carried[LANES_LIMIT];
    // The parent's answers, from a beam, if the evaluator reads them.
    struct {
        int32_t score[LANES_LIMIT];
        int32_t x[LANES_LIMIT];
        int32_t y[LANES_LIMIT];
    } parents;
    int32_t level[LANES_LIMIT]; // filled in by an evaluator that has levels

    // These arrive as zero.
    LaneSet goal;
    LaneSet failed; // wins over `goal`
    int32_t score[LANES_LIMIT];
    int32_t x[LANES_LIMIT]; // a beam spreads over places, and over the speeds within each
    int32_t y[LANES_LIMIT];
    int32_t zone[LANES_LIMIT]; // states in different zones, such as rooms, are never in the same place
    int32_t room[LANES_LIMIT]; // the part of the zone that says where, and not what has been done
    int32_t pose[LANES_LIMIT]; // what the player is doing. A beam spreads over poses as it does over speeds
} Evaluation;

typedef struct {
    void *context;
    // Each thread gets an instance of its own, for its machine.
    void *(*open)(void *context, Machine *machine, Error *error);
    void (*close)(void *instance);
    void (*evaluate)(void *instance, Evaluation *evaluation);
    // May be NULL. Narrows allowed[i], which arrives as `active`, to the lanes that may try input i next.
    void (*allow)(void *instance, uint32_t depth, LaneSet active, LaneSet *allowed);
    // May be NULL. Comes after `allow`, and may change allowed[i] either way, by the lanes' carried words.
    void (*allow_by_carried)(void *instance, uint32_t depth, const uint64_t *carried, LaneSet active,
                             LaneSet *allowed);

    bool has_goal; // if not, the result is the best score at max_frames
    bool has_position;
    bool has_pose;
    bool pose_is_key; // so a beam keeps one state of each pose
    bool has_score;   // or stages
    bool has_levels;
    bool reads_depth; // so a state that comes back later is not a repeat
    bool reads_parents;
} Evaluator;

// An evaluator that builds on another. It must outlive the evaluator that evaluator_wrap makes of it.
typedef struct EvaluatorWrapper EvaluatorWrapper;

// Each thread's instance of a wrapper begins with this.
typedef struct {
    EvaluatorWrapper *wrapper;
    void *inner;
} WrapperInstance;

struct EvaluatorWrapper {
    const Evaluator *inner;
    uint32_t first_depth; // the inner evaluator's depth at this one's start
    size_t instance_size; // 0 if it is only a WrapperInstance; the rest starts as zeros
    void (*amend)(WrapperInstance *instance, Evaluation *evaluation); // called after the inner evaluator
    void (*release)(WrapperInstance *instance);                       // may be NULL
};

Evaluator evaluator_wrap(EvaluatorWrapper *wrapper);

// Clears the evaluation's answers and asks the evaluator, if there is one. A goal is left only in active
// lanes that did not fail.
void evaluate_batch(const Evaluator *evaluator, void *instance, Machine *machine, Evaluation *evaluation);
