// Counts which parts of a profile's `fail` have dropped states. A part is a term of its outermost `or`.
#pragma once

#include <stdatomic.h>

#include "profile/profile.h"

enum { FAIL_TERM_LIMIT = 64 };

typedef struct {
    Expr *expr;
    atomic_uint_fast64_t count;
} FailTerm;

// Zeroed, it has no terms.
typedef struct {
    FailTerm terms[FAIL_TERM_LIMIT];
    uint32_t count;
    uint64_t *of_stage; // for each stage, a bit for each of its terms
} FailCounts;

// Close it either way.
bool fail_counts_open(FailCounts *counts, const Profile *profile, Error *error);
void fail_counts_close(FailCounts *counts);
// These lanes have failed in that stage. Any thread may call it.
void fail_counts_add(FailCounts *counts, size_t stage, LaneSet lanes, const ExprContext *context);
