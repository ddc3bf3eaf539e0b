// The search over single frames, as a library call: from a start state to a goal.
//
// The route depends on the problem and on the memory limit. It never depends on threads, lanes or ranks, nor
// on whether the search was resumed. With a time limit it also depends on the computer's speed.
#pragma once

#include "search/evaluator.h"

enum {
    SEARCH_PROGRAM_MEMORY = 12 << 20, // of a limit, for the program itself and a movie of usual length
    SEARCH_LEAST_MEMORY = 16 << 20,
    SEARCH_INPUT_LIMIT = 4095,
    SEARCH_WIDTH_LIMIT = 1 << 30,
    SEARCH_FRAME_LIMIT = 10000000,
    SEARCH_LOG_SIZE = 512,
    SEARCH_FULL_SHARE = 32,
};

#define SEARCH_DEFAULT_MEMORY ((uint64_t)1 << 30)

typedef enum { SEARCH_BEAM, SEARCH_EXHAUSTIVE, SEARCH_EXPLORE, SEARCH_AUTO } SearchStrategy;

enum { PAD_COPY_ROWS = 8, PAD_COPY_INPUTS = 32 };

// Rows that depend only on the last two inputs: the buttons that are held, were held, or were just pressed.
typedef struct {
    uint32_t count;
    uint32_t rows[PAD_COPY_ROWS];
    uint8_t values[PAD_COPY_ROWS][PAD_COPY_INPUTS][PAD_COPY_INPUTS]; // by the inputs' indexes, in their order
} PadCopies;

typedef struct {
    const MachineSpec *spec;
    const uint8_t *start; // a whole state
    uint16_t start_stage;
    uint64_t start_carried;

    // A RowRole for each row: two states are the same if they agree on all rows but the ROLE_HIDDEN ones.
    // NULL asks the machine, which takes as long as a small search.
    const uint8_t *roles;
    const uint8_t *progress; // for each row, whether the user says that it marks progress; may be NULL
    const Input *inputs;
    uint32_t input_count;
    const PadCopies
        *pad_copies; // for these inputs; may be NULL. With them a beam steps less: see beam/twins.c
    Evaluator evaluator;

    SearchStrategy strategy;
    uint32_t width;      // 0 for the default
    uint32_t max_frames; // 0 for none
    // If not 0, the aim is the earliest last input, with up to this many blank frames from it to the goal.
    uint32_t coast;
    uint64_t seed;         // for exploring
    uint32_t other_routes; // how many to seek besides the best, for the auto strategy

    // The line of states that these inputs lead to is never dropped, so the result is never worse.
    const Input *reference;
    uint32_t reference_frames;
    // May be NULL. For each depth below max_frames, the beam's share of its width there, from 1 to
    // SEARCH_FULL_SHARE.
    const uint8_t *width_shares;

    // A hash of all that the evaluator and the machine depend on. Checkpoints and ranks must agree on it.
    uint64_t fingerprint;
} SearchProblem;

typedef struct {
    uint32_t depth;
    uint32_t stage; // of the best state
    int32_t score;
    uint64_t states; // kept at this depth
    uint64_t steps;
    uint64_t memory; // bytes in use, by the search's own count
    double seconds;

    // From the auto strategy.
    uint32_t best_frames;  // of the best route to the goal; 0 until there is one
    uint32_t level;        // from 1, if the problem has levels
    uint32_t level_frames; // of the best route through that level
    uint32_t pass;         // 0 while it seeks a first route
} SearchProgress;

typedef struct SearchResult SearchResult;
typedef struct Cluster Cluster;
typedef struct WorkerPool WorkerPool;

// Zero means the default throughout.
typedef struct {
    // A workspace's pool, which runs one search at a time. Without it the search starts `threads` of its own.
    WorkerPool *pool;
    uint32_t threads;
    uint32_t lanes;
    uint64_t memory; // for the whole process, or for all ranks together
    double seconds;
    bool one_pass;      // with `seconds`: no narrow passes first, but one that is paced to reach max_frames
    uint32_t patience;  // frames without a better score, after which a beam gives up
    uint64_t max_steps; // a pass gives up before it would try more than this many inputs in all
    const char *checkpoint; // a folder
    double checkpoint_every;
    bool resume;
    Cluster *cluster;

    bool (*interrupted)(void); // asked often, from any thread
    // Called between frames, on the caller's thread.
    void (*watch)(void *context, const SearchProgress *progress);
    void *watch_context;
    // Called with the route so far, each time that a level is finished. A failure does not stop the search.
    bool (*save)(void *context, const SearchResult *so_far, Error *error);
    void *save_context;
} SearchOptions;

static inline uint64_t search_memory(const SearchOptions *options) {
    return options->memory ? options->memory : SEARCH_DEFAULT_MEMORY;
}

typedef enum {
    SEARCH_FOUND,
    SEARCH_ALL_FAILED,
    SEARCH_NO_NEW_STATES,
    SEARCH_STALLED,
    SEARCH_OUT_OF_FRAMES,
    SEARCH_OUT_OF_MEMORY,
    SEARCH_OUT_OF_TIME,
    SEARCH_INTERRUPTED,
} SearchEnd;

// A sequence of inputs, and the evaluation of its last state.
typedef struct {
    Input *inputs;
    uint32_t frames;
    uint32_t coast; // blank frames from the last of `inputs` to the goal
    uint32_t stage;
    int32_t score;
    uint64_t carried;
} Route;

// Evenly spaced depths of the pass that gave the route.
typedef struct {
    SearchProgress samples[SEARCH_LOG_SIZE];
    uint32_t count;
    uint32_t spacing;
} SearchLog;

enum { OTHER_ROUTE_LIMIT = 63, OTHER_ROUTE_ROWS = 4 };

// A way to the goal that leaves another state behind than the best route does.
typedef struct {
    Route route;
    uint32_t differences;            // bytes of that state
    uint32_t rows[OTHER_ROUTE_ROWS]; // the first of them
} OtherRoute;

// What the auto strategy has found out about a byte, as bits.
typedef enum {
    BYTE_MARKS_PROGRESS = 1,
    BYTE_STEERS = 2,      // another value in it takes the player elsewhere
    BYTE_MAKES_TWINS = 4, // it often differs between states that play alike
} ByteFinding;

struct SearchResult {
    SearchEnd end;
    Route route;      // unless found, the way to the best state so far
    bool shortest;    // found, and no state was dropped
    bool dropped;     // the last pass left some states out
    bool interrupted; // so even a route that was found may not be the one that a full run gives
    bool resumed;     // from a checkpoint
    bool narrowed;    // memory held the beam below its width
    uint32_t depth;   // where the search ended
    uint64_t widest;  // the most states kept at one depth
    uint64_t steps;   // states advanced by a frame, each counted once
    double seconds;
    uint32_t state_bytes; // what a stored state took, on average, in the frame where that was most
    uint32_t threads;
    uint32_t lanes;
    uint64_t bytes_sent; // between ranks
    MachineWork work;
    Error crash;  // why the emulator itself died, if it did
    Error mishap; // what went wrong without costing the route, such as a checkpoint that was not written
    SearchLog log;

    // From the auto strategy.
    uint32_t passes;
    uint32_t levels;   // that the route finishes
    uint8_t *findings; // ByteFindings, by row
    OtherRoute *others;
    uint32_t other_count;
};

// False only for an error: a search that finds nothing has still run. Free the result either way.
bool search_run(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                Error *error);
void search_result_free(SearchResult *result);

// These set the result's `mishap`. A checkpoint that cannot be written does not stop a search. Any other
// error does, but a route that was found before it is still the result; the second returns true, for that.
void search_note_unsaved(SearchResult *result, const Error *error);
bool search_note_cut_short(SearchResult *result, const Error *error);

// Whether the folder has a checkpoint of the beam or the exhaustive strategy.
bool search_has_beam_checkpoint(const char *folder);
// Deletes a beam's checkpoint, if the folder has one, to make way for that of another problem.
bool search_discard_checkpoint(const char *folder, Error *error);

// Plays a route on a one-lane machine that is at the problem's start, and fails unless the evaluator says
// what it said in the search.
bool search_confirm(const SearchProblem *problem, const SearchResult *result, const Input *inputs,
                    Machine *machine, Error *error);
