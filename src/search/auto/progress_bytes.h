// Guesses at the bytes that mark progress, before there is a route to test them on, and an evaluator that
// makes them part of an exploring cell.
//
// Such a byte changes seldom and in one direction, and not while the player does nothing.
#pragma once

#include "search/auto/route_trace.h"
#include "search/explore/cells.h"

enum { PROGRESS_BYTE_LIMIT = 256 };

typedef struct {
    uint32_t row;
    int8_t direction; // of a count; 0 for a flag
    uint8_t before;   // the value of a flag that is not raised
    bool reverts;     // it may go back, so it only tells cells apart
    bool gates;       // the goal comes when this count has run through
    bool is_clock;    // it also rises while nothing is pressed
    bool is_spent;    // it falls as the player uses something up
} ProgressByte;

typedef struct ByteEvidence ByteEvidence;

typedef struct {
    EvaluatorWrapper wrapper;
    ProgressByte bytes[PROGRESS_BYTE_LIMIT];
    uint32_t count;
    bool has_gates; // then only those counts are the measure of progress
    uint32_t focus; // the row of a count that is taken for a gate, while all others only tell cells apart

    // The caller sets these.
    bool focuses;
    bool takes_reverting;
    bool takes_clocks; // where the game moves the player on, they show how far
    uint32_t variants; // how many sets of flags a place keeps for each count of them, less one

    ByteEvidence *evidence; // by row
    uint32_t control;       // the frame from which the inputs steer the player
    uint64_t active_frames;
    uint64_t idle_frames;
} ProgressBytes;

// It starts with the bytes that the problem names. The evaluator's score is a measure of progress, and it
// fills in CellNotes.
Evaluator progress_bytes_open(ProgressBytes *progress, const SearchProblem *problem, uint32_t state_size);
void progress_bytes_free(ProgressBytes *progress);
// Plays the ways to some cells again, to learn about the bytes in which they differ. Sets `*changed` if the
// list of bytes is now another.
bool progress_bytes_study(ProgressBytes *progress, Tracer *tracer, const CellArchive *archive, uint64_t seed,
                          bool *changed, Error *error);
