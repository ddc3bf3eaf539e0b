// A scenario played through: either for one starting state and given waits, with every draw, or with those
// left open, to search for them.
#pragma once

#include <jansson.h>

#include "workbench/rng/find.h"
#include "workbench/rng/runner.h"
#include "workbench/rng/scenario.h"

// One event as it went.
typedef struct {
    const Event *event;
    json_t *results; // NULL in a search
    Term state;      // after it
    Term draws;
    size_t draws_end; // in the runner's log
    size_t wishes_end;
} Chapter;

typedef struct {
    const Word *word;
    Term term;
} Wish;

typedef struct {
    const Scenario *scenario;
    Runner runner;
    Chapter *chapters;
    size_t chapter_count, chapter_capacity;
    Wish *wishes;
    size_t wish_count, wish_capacity;
    Term draws; // in all
    // The keys that were given as ranges.
    const Word *wait_words[FIND_WAITS_LIMIT];
    WaitRange wait_ranges[FIND_WAITS_LIMIT];
    size_t wait_count;
    const char *const *given_waits; // ends with NULL; NULL in a search
} Story;

// These fill a zeroed Story, which must be freed even on failure.
// The scenario's start must be known. `waits` has one number for each range, and ends with NULL.
bool story_play(Story *story, const Scenario *scenario, const char *const *waits, Error *error);
bool story_outline(Story *story, const Scenario *scenario, Error *error);
void story_free(Story *story);

static inline uint64_t story_number(const Story *story, Term term) {
    return story->runner.graph.nodes[term].number;
}

static inline Term story_last_state(const Story *story) {
    return runner_get(&story->runner, VARIABLE_STATE);
}

// In a played story: whether every wish came true, and it ended on the scenario's `finish`.
bool story_is_granted(const Story *story);
// In an outline: true, with the reason, if a wish fails whatever the draws are.
bool story_is_hopeless(const Story *story, Error *reason);

typedef struct {
    uint64_t first, last; // starting states
    uint32_t threads;
    FindEngine engine;
} FindOptions;

// Searches an outline for its waits, if it has any, or else for starting states.
bool story_find(Story *story, const FindOptions *options, Findings *findings, Error *error);
