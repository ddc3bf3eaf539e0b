// The steps of milestones_find.
//
// Most bytes that change say nothing about what a movie has achieved: they are clocks, sounds, positions or
// scratch space, and a faster movie leaves other values in them. So a milestone is either a vote among many
// bytes that seldom change, or a single byte that behaves like a count and that the player's inputs move.
#pragma once

#include "search/improve/milestones.h"

enum {
    BREAK_FRAMES = 24, // so long without control is a break in play
    ENDING_VOTERS = 6, // the fewest that make a clear ending
};

// What one byte does from the movie's first input on.
typedef struct {
    uint32_t changes;
    uint32_t changed_at; // the last time
    uint8_t seen[32];    // a bit for each value that it has had
    bool returns;        // to a value that it had before
    bool is_new;         // its last value is one that it never had before
    bool leaps;          // one of its changes is neither a small step nor the setting of one bit
} ByteHistory;

static inline bool byte_has_had(const ByteHistory *history, uint8_t value) {
    return history->seen[value / 8] >> value % 8 & 1;
}

typedef struct {
    const MilestoneQuery *query;
    Milestones *milestones;
    Greenzone *greenzone;
    const Batch *batch; // the greenzone's
    uint32_t first_input;
    uint32_t last_input;    // the frames up to and with it
    uint8_t *watched;       // the milestones'
    ByteHistory *histories; // by row
    uint32_t *scene_frames; // in order; those after the last input too
    uint32_t scene_count;
    Worker worker;     // for experiments
    uint8_t *previous; // scratch: a state
    Error *error;
} MilestoneFinder;

// milestone_finder.c
bool finder_must_stop(const MilestoneFinder *finder);
// Whether a byte changes so seldom that it may vote.
bool finder_is_slow(const MilestoneFinder *finder, uint32_t row);

typedef struct {
    // The byte has changed in the frame that brought the greenzone to where it is.
    bool (*changed)(void *context, uint32_t row, uint8_t before, uint8_t after);
    bool (*frame_ended)(void *context); // may be NULL
    void *context;
} ChangeListener;

// Plays the movie from its first input to its end.
bool finder_play(MilestoneFinder *finder, const ChangeListener *listener);

// milestone_experiments.c
// Fills `watched`.
bool finder_choose_bytes(MilestoneFinder *finder);
// Whether the directions do nothing in that many frames from this one on.
bool finder_has_no_control(MilestoneFinder *finder, uint32_t frame, uint32_t frames);
// Whether the milestone is passed at its frame even when the player lets go of the pad before.
bool finder_comes_by_itself(MilestoneFinder *finder, const Milestone *milestone);
// Takes out the voters that come out otherwise when a busy byte, such as a random number
// generator, is changed at frame `from`.
void finder_drop_luck(MilestoneFinder *finder, Milestone *vote, uint32_t from);
// The same, and more thorough, for the candidates of a vote. A random map has so many bytes that it would
// outvote the rest. Returns how many are left.
uint32_t finder_sift_voters(MilestoneFinder *finder, ByteTest *voters, uint32_t count);
// Plays the movie on the finder's worker from one frame to another, with nothing pressed before `resumes`.
void finder_let_go(MilestoneFinder *finder, uint32_t from, uint32_t resumes, uint32_t to);

// milestone_scenes.c: it also fills the histories, so it comes first.
bool finder_add_scenes(MilestoneFinder *finder);
bool finder_add_ending(MilestoneFinder *finder);

// milestone_counts.c
bool finder_add_counts(MilestoneFinder *finder);
// The size and direction of a change that a count may make, or else 0.
int count_step(uint8_t before, uint8_t after);
bool sets_one_bit(uint8_t before, uint8_t after);
