// The instructions that use a range of addresses, as a movie shows them.
#pragma once

#include "workbench/code/condition.h"
#include "workbench/code/xref.h"

typedef struct {
    Xref by;          // its `first_frame` is the frame of this event
    uint16_t address; // that was accessed, or jumped to
    int16_t value;    // that was read or written; -1 for a call or a jump
} XrefEvent;

typedef struct {
    XrefQuery query;
    StepCondition *condition;
    size_t most_events;

    Xrefs refs;
    XrefEvent *events; // the first few
    size_t event_count;
    uint64_t total;

    uint32_t *slots; // for each place and kind: 1 + the index of its ref, or 0
    bool covered[ADDRESS_END];
    CodeLog *log;
    size_t first_frame;
    bool used; // the range, since the last pass of a wait loop
    bool failed;
    Error error;
} XrefRun;

// `condition` may be NULL, and stays the caller's.
XrefRun *xref_run_new(const Rom *rom, const XrefQuery *query, StepCondition *condition, size_t most_events,
                      Error *error);
void xref_run_free(XrefRun *run);

// Watches the frames from `first` up to `end`, and adds what it sees to the log as well.
bool xref_run_replay(XrefRun *run, const Game *game, CodeLog *log, size_t first, size_t end, Error *error);
