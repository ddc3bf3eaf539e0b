// A profile's goals, scores, failures, position and input conditions, as an evaluator.
#pragma once

#include "profile/profile.h"
#include "search/evaluator.h"
#include "search/fail_counts.h"

typedef struct {
    const Profile *profile;
    const uint8_t *start; // the state that start(...) reads
    uint32_t first_frame; // the line of the movie that takes a search to depth 1
    uint32_t opening;     // frames at the beginning in which nothing is tested
    FailCounts *fails;    // may be NULL
} Rules;

// Tests the goals, failures and scores of the active lanes' stages, and moves lanes on to their next stages.
void rules_test(const Profile *profile, const ExprContext *context, Evaluation *evaluation);

// The rules must outlive it.
Evaluator rules_evaluator(const Rules *rules);
