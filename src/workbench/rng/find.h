// Searches for the inputs that make a condition come true. Results stream out in a fixed order, whatever the
// number of threads, and in bounded memory.
#pragma once

#include "workbench/rng/plan.h"

enum { FIND_WAITS_LIMIT = 4 };

// `inputs` is one starting state, or one number for each wait. Returns false to end the search.
typedef bool FindVisitor(void *context, const uint64_t *inputs, size_t count);

typedef struct {
    FindVisitor *visit; // NULL only counts
    void *context;
    uint64_t limit; // of results; 0 for none
    uint64_t found;
    uint64_t tried;
    bool stopped; // before the end
} FindResults;

typedef enum { FIND_FASTEST, FIND_PORTABLE, FIND_SCALAR, FIND_ENGINES } FindEngine;

// Tries the starting states from `first` to `last`, in ascending order.
bool find_states(const RngPlan *plan, uint64_t first, uint64_t last, uint32_t threads, FindEngine engine,
                 FindResults *findings, Error *error);

// Tries the states that lie `fewest` to `most` steps before `finish`, nearest first.
bool find_before(const RngPlan *plan, uint64_t finish, uint32_t fewest, uint32_t most, FindResults *findings,
                 Error *error);

typedef struct {
    int32_t low, high;
} WaitRange;

// Tries waits by their total, shortest first. Among equal totals, the earlier waits are shortest first.
bool find_waits(const RngPlan *plan, const WaitRange *ranges, size_t count, FindResults *findings,
                Error *error);

// Reports a result. False once the search should end.
bool findings_add(FindResults *findings, const uint64_t *inputs, size_t count);
