// A record of memory over long play, and of when the player had control.
#pragma once

#include "search/learn/learner.h"

enum { HISTORY_LEG = 16, HISTORY_LONGEST_WAIT = 400 };   // frames
enum { HISTORY_SAVE_EVERY = 8, HISTORY_LEAST_WAIT = 2 }; // snapshots

typedef struct {
    const uint8_t *bytes; // one for each of the history's rows
    uint32_t frame;       // counted from the start of its run
    uint32_t run;
    // 0 if the pad can change the position in the next HISTORY_LEG frames. Otherwise it is in a wait, of this
    // many snapshots.
    uint32_t wait;
} HistorySnapshot;

typedef struct {
    RowList rows;
    HistorySnapshot *snapshots; // run by run, each in order
    uint32_t count;
    uint32_t gap;        // frames from one snapshot to the next
    const Input *inputs; // `gap` for each snapshot but the last
    uint8_t *savestates; // of every HISTORY_SAVE_EVERY-th snapshot, the first of each run among them

    // The longest wait between two times of play, up to HISTORY_LONGEST_WAIT.
    uint8_t *wait_state;  // whole, as it begins
    uint32_t wait_frames; // 0 if there was none
} PlayHistory;

// Random play from the learner's first start.
bool history_of_random_play(Learner *learner, PlayHistory *history);
// One run: the learner's movie from power-on.
bool history_of_movie(Learner *learner, PlayHistory *history);

// The snapshot that is so many later in the same run, or NULL.
static inline const HistorySnapshot *history_step(const PlayHistory *history, const HistorySnapshot *from,
                                                  int64_t steps) {
    const int64_t index = from - history->snapshots + steps;
    return index >= 0 && index < history->count && history->snapshots[index].run == from->run ? from + steps
                                                                                              : NULL;
}

// The wait that a change before this snapshot belongs to. The leg in which control comes back is not in the
// wait, but what happens there is its end.
uint32_t history_wait_before(const PlayHistory *history, const HistorySnapshot *now);

// What one byte did. Changes are counted from one snapshot to the next, and only once play has begun.
typedef struct {
    uint32_t values;      // different ones
    uint32_t in_play[2];  // small falls and small rises, away from any wait
    uint32_t at_waits[2]; // falls and rises of one, in a wait or as it begins
    uint32_t fall_waits;  // the lengths of the waits with such a fall, added up
    uint32_t jumps;       // other changes away from any wait
    uint32_t resets;      // other changes at a wait
    uint32_t returns;     // changes to a value that it had before in that run
    bool is_timer;        // its first changes are the same in most runs
} ByteStory;

ByteStory history_story(const PlayHistory *history, uint32_t column);
