// The parts of `improve`.
//
// A pass sweeps the best line in windows, one beam search each. While it is ahead of that line it carries its
// lead on from window to window, in a draft. A draft replaces the line only when it has been played to the
// goal and is shorter: by searching all the way, or by joining the rest of the line on. If the lead is lost,
// the sweep goes on from the line itself. So at every moment `best` is a whole route, and no worse than the
// old.
#pragma once

#include "search/improve/deck.h"
#include "search/improve/follower.h"
#include "search/improve/improve.h"

enum { IMPROVE_STYLES = 4 };

// Where the work stands between two windows. Checkpoints hold it as it is.
typedef struct {
    uint64_t steps;
    uint64_t widest;     // in this pass
    uint64_t searches;   // so far
    uint32_t passes;     // that have ended
    uint32_t stale;      // passes in a row without a gain
    uint32_t pass_began; // the best line's cost then
    uint32_t drafting;   // the deck holds a draft, and not just the start of the best line
    Track track;         // of the end of the deck
} Standing;

typedef struct {
    const ImproveRequest *request;
    const SearchProblem *problem;
    const SearchOptions *options;
    ImproveResult *result;
    uint64_t fingerprint;
    char *window_folder; // for the checkpoint of the window in progress; NULL if there are no checkpoints

    Line old; // up to its goal
    Line best;
    Guide guide; // along `best`
    Deck deck;
    Standing standing;
    uint8_t *state; // scratch

    double began;
    double frame_seconds; // what one frame on one lane takes
    double deadline;      // these two are times since `began`, if there is a limit
    double pass_deadline;
} Improver;

// One beam search from the end of the deck.
typedef struct {
    Follower follower; // `rules` and `depth` are filled in
    uint32_t frames;   // the most
    uint32_t width;
    bool coasts;
    bool is_window; // so it has checkpoints of its own, and shows in the log
    double seconds;
    uint32_t peak; // a result: the depth of its greatest lasting lead, or 0 if it never added a frame to it
} Foray;

// foray.c
// The time since the start; the same on all ranks.
double improver_now(const Improver *improver);
bool improver_is_timed(const Improver *improver);
// Whether it is interrupted or out of time.
bool improver_must_stop(Improver *improver);
// The time for a search of that many frames: what is asked, but enough for a narrow beam and within the
// limit.
double improver_allow(const Improver *improver, uint32_t frames, double seconds);
// Free the route either way.
bool foray_run(Improver *improver, Foray *foray, Route *route, Error *error);
// Plays that many frames of a route on the deck, or fewer if the goal or a failure comes first. Sets `*sound`
// unless it fails.
bool foray_play(Improver *improver, const Follower *follower, const Route *route, uint32_t frames,
                Track *track, bool *sound, Error *error);

// window.c
// What is to be made least: the frames to the goal, or to the last input.
uint32_t improver_cost(const Improver *improver, const Line *line);
bool improver_set_best(Improver *improver, const Line *line, Error *error);
bool improver_begin_pass(Improver *improver, Error *error);
// Searches one window. Sets `*over` if that ends the pass. An interrupted window leaves all as it was.
bool improver_search_window(Improver *improver, bool *over, Error *error);
// Joins the draft to the best line, if that takes no search.
bool improver_settle(Improver *improver, Error *error);

// join.c
typedef struct {
    const Line *line;
    uint32_t frame;  // the end of the deck stands for this frame of the line
    bool past_goal;  // it is the rest of the movie: to be followed to its end, not to the goal
    bool repairs;    // search where the line's inputs no longer give the line's path
    uint32_t synced; // the result: the frames of the deck that were in step
} Join;

// Plays the rest of the line on the deck. Sets `*joined` if it got there, and sooner than the line does.
bool join_run(Improver *improver, Join *join, bool *joined, Error *error);
// Fills the result with the whole new movie: the best line, and what followed the goal in the old.
bool join_rest(Improver *improver, Error *error);

// gains.c
bool gains_find(const Improver *improver, Error *error);

// saving.c
bool improver_save(const Improver *improver, Error *error);
// Goes on from the checkpoint, if there is one.
bool improver_resume(Improver *improver, Error *error);
