// Searches one part of a movie, from a state to a goal, with a trajectory as the guide.
//
// A pass goes along the best trajectory in windows, one beam search each. While it is ahead it carries its
// lead on from window to window. The new inputs replace the best only when they have been played to the goal
// and are shorter: by searching all the way, or by joining the rest on. If the lead is lost, the pass goes on
// from the best trajectory. So at every moment `best` is a whole route, and no worse than the old one.
#pragma once

#include "search/improve/effort.h"
#include "search/improve/improve.h"
#include "search/improve/progress.h"
#include "search/improve/recorder.h"

// Where the work stands between two windows.
typedef struct {
    uint64_t steps;
    uint64_t widest;     // in this pass
    uint64_t searches;   // so far
    uint32_t passes;     // that have ended
    uint32_t stale;      // passes in a row without a gain
    uint32_t pass_began; // the best trajectory's cost then
    uint32_t has_lead;   // the recorder holds new inputs, and not just the start of the best trajectory
    PathCursor cursor;   // of the recorder's end
} PassState;

typedef struct {
    // The caller fills these, and zeroes the rest.
    ImproveEffort *effort;
    SearchProblem problem;            // but for its start
    const MilestoneRules *milestones; // that its evaluator is made of
    uint32_t common_inputs;           // see InputChoice
    ImproveSettings settings;         // `from` and `to` count from the part's start
    const char *checkpoint;           // a folder, or NULL
    double deadline;
    bool was_searched; // in an earlier round, which has done the work of the narrow passes
    Recorder recorder; // opened on the problem's evaluator

    Trajectory old;
    Trajectory best;
    ReferencePath path; // along `best`
    uint8_t *shares;    // of the beam's width, by its frames
    PassState state;
    bool old_fails; // so the best trajectory may too
    uint64_t fingerprint;
    char *window_folder; // for the checkpoint of the window in progress; NULL if there are no checkpoints
    double pass_seconds;
    double pass_deadline;
} PartSearch;

// part_search.c
// Looks for a shorter way than the recorder's, which must end at the goal. Afterwards `best` is the answer,
// even after a failure if it has any frames.
bool part_shorten(PartSearch *part, Error *error);
// Also closes the recorder, and adds the steps to the effort's.
void part_close(PartSearch *part);

static inline bool part_must_stop(PartSearch *part) {
    return effort_must_stop(part->effort, part->deadline);
}

// One beam search from the recorder's end.
typedef struct {
    ProgressHeuristic heuristic; // the caller fills `path`, `start`, the closing and the rejoining
    uint32_t frames;             // the most
    uint32_t width;
    bool coasts;
    bool is_window; // so it has checkpoints of its own, and shows in the log
    double seconds;
    uint32_t peak; // a result: the depth of its greatest lasting lead, or 0 if it never added a frame to it
} WindowSearch;

// window_search.c
// What the narrowest beam takes.
double part_least_seconds(const PartSearch *part, uint32_t frames);
// The time for a search of that many frames: what is asked, but enough for a narrow beam and within the
// deadline.
double part_allow(const PartSearch *part, uint32_t frames, double seconds);
// Free the route either way.
bool window_search_run(PartSearch *part, WindowSearch *search, Route *route, Error *error);
// Records that many frames of a route, or fewer if the goal or a failure comes first. Sets `*sound` unless it
// fails.
bool part_play_route(PartSearch *part, const ProgressHeuristic *heuristic, const Route *route,
                     uint32_t frames, PathCursor *cursor, bool *sound, Error *error);

// free_search.c
// Whether that is possible, and worth its time, in a part of about so many frames.
bool part_can_search_freely(const PartSearch *part, uint32_t frames, double seconds);
// Searches from the part's start, with `best` as the first route if there is one. The recorder is left with
// the route, or empty.
bool part_search_freely(PartSearch *part, uint32_t most_frames, double seconds, Error *error);

// pass.c
// What is to be made least: the frames to the goal, or to the last input.
uint32_t part_cost(const PartSearch *part, const Trajectory *trajectory);
// The frame of the best trajectory at which a pass ends.
uint32_t part_pass_end(const PartSearch *part);
bool part_set_best(PartSearch *part, const Trajectory *trajectory, Error *error);
// Makes the recorder's trajectory the best one, if it is better.
bool part_offer_recorder(PartSearch *part, Error *error);
bool part_begin_pass(PartSearch *part, Error *error);
// Searches one window. Sets `*over` if that ends the pass. An interrupted window leaves all as it was.
bool part_search_window(PartSearch *part, bool *over, Error *error);
// Joins the rest of the best trajectory on to a lead, if that takes no search.
bool part_settle(PartSearch *part, Error *error);

// repair.c
enum { REPAIR_STYLES = 3 };

typedef struct {
    const Trajectory *trajectory;
    uint32_t frame;       // the recorder's end stands for this frame of the trajectory
    uint32_t most_frames; // of the recorder, at the goal
    uint32_t repairs;     // 0 for none; otherwise the number of the attempt, which chooses their style
    double seconds;       // for each repair
    bool is_narrow;       // so a repair may take far less
} Rejoin;

// Records the rest of the trajectory's inputs, with repairs where they leave its path. Sets `*joined` if it
// gets to the goal.
bool part_rejoin(PartSearch *part, Rejoin *join, bool *joined, Error *error);

// part_saving.c
// A failure is only noted, in the effort's sum.
void part_save(const PartSearch *part);
// Goes on from the checkpoint, if there is one.
bool part_resume(PartSearch *part, Error *error);
bool part_discard_checkpoint(const char *folder, Error *error);
