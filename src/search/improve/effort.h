// The clock that all searches of one `improve` go by, and the sum of what they have done.
#pragma once

#include "search/checkpoint.h"
#include "search/search.h"

enum { PATH_STYLES = 5 };

#define LEAST_SECONDS 1e-3 // of a time limit, because 0 would be none

// The passes of one kind so far, and those of them that gained.
typedef struct {
    uint32_t tries;
    uint32_t wins;
} PassRecord;

typedef struct {
    SearchOptions options;
    SearchResult *sum;
    double began;
    double frame_seconds; // what one frame on one lane takes
    PassRecord styles[PATH_STYLES];
    PassRecord free_searches;
} ImproveEffort;

ImproveEffort effort_begin(SearchOptions options, SearchResult *sum);

// The time since the start; the same on all ranks. Deadlines are such times.
double effort_now(const ImproveEffort *effort);

static inline bool effort_is_timed(const ImproveEffort *effort) {
    return effort->options.seconds > 0;
}

static inline bool effort_was_interrupted(const ImproveEffort *effort) {
    return effort->sum->end == SEARCH_INTERRUPTED;
}

// Never true without a time limit.
bool effort_is_past(const ImproveEffort *effort, double deadline);
// Whether it is past the deadline, is interrupted or has run out of memory.
bool effort_must_stop(ImproveEffort *effort, double deadline);
// For an error in mid-search, which must not cost what has been found. Returns true, unless there are other
// ranks, which would wait for this one.
bool effort_run_out(ImproveEffort *effort, const Error *error);
// Adds all but the steps.
void effort_add(ImproveEffort *effort, const SearchResult *result);

// As checkpoint_prepare, but all ranks must find the same.
bool effort_find_checkpoint(const ImproveEffort *effort, const CheckpointName *name, bool *present,
                            Error *error);
// All ranks hold the same movies, so the first changes the checkpoint's files while the others wait.
bool effort_write_checkpoint(const ImproveEffort *effort, bool (*write)(const void *context, Error *error),
                             const void *context, Error *error);
