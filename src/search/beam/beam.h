// The breadth-first engine, behind both the beam and the exhaustive search. One level is:
//
//     twins    leave out the jobs whose children a twin of their parent will make too
//     regroup  put like states side by side
//     expand   step every state of the frontier on every input, and evaluate and hash the children
//     merge    keep the best child of each key, unless an earlier level had that key
//     spread   give each child a priority, so that the beam covers places and speeds
//     cut      keep the best `width` of them
//     commit   pack the survivors as the next frontier
//
// A place is a small square of the map, and a spot is an exact position and speed. The reference line is the
// chain of states that SearchProblem.reference leads to.
//
// Invariant: which children survive is a function of the frontier as a set. No step looks at the order of the
// states, or at the thread, lane or rank that holds them.
#pragma once

#include <stdatomic.h>

#include "search/beam/fork.h"
#include "search/beam/history.h"
#include "search/checkpoint.h"
#include "search/cluster.h"
#include "search/pool.h"
#include "search/seen.h"
#include "search/speeds.h"
#include "search/states.h"

// A repeat that no input can change may be a game that is only waiting. It lives on for this long.
enum { WAIT_LIMIT = 1200 };

// Fewer nodes than this are handled sooner than the threads wake.
enum { WORTH_SHARING = 512 };

typedef struct {
    States states;
    Arena nodes;
    uint32_t count; // on this rank
    uint64_t total;
    uint64_t bytes;    // of the records, on all ranks
    int64_t reference; // which of them is on the reference line, or -1
    BeamNode best;     // of all ranks
} Frontier;

// A child's tag is 1 + seen_part(key) while it lives.
enum { TAG_DEAD = 0, TAG_SPARE = SEEN_PARTS + 1 };

// Job n * input_count + input steps the nth parent in `order`, and makes the node of that index. The last job
// follows the reference line.
typedef struct {
    Arena nodes;
    Arena tags;
    uint32_t jobs;
    uint32_t count;  // more than `jobs` if other ranks have sent some
    uint32_t vacant; // where to look on for a dead child whose place one of those can take
    uint64_t living; // on all ranks
    Arena slots;     // for each job, 1 + its record in the next frontier, or 0

    // Batches as they were stepped. The survivors of those that are not here are stepped again.
    Arena cache;
    size_t cache_limit;
    uint64_t *rows; // the set of rows in which some child differs from the frontier's base
} Children;

// See twins.c.
typedef struct {
    bool enabled;
    bool steps_all;                                    // it is an odd frame
    bool skips_any;                                    // in this level, on any rank
    KeyShare shares[PAD_COPY_INPUTS][PAD_COPY_INPUTS]; // of the copies of two inputs
    bool copies_older;                                 // some of them depend on the first
    uint16_t buttons[PAD_COPY_INPUTS]; // each input, with a bit for each button that some input has
    Arena hashes;                      // for each state of the frontier: twins have the same
    Arena skips;                       // for each, the set of inputs not to step it on
    Arena outcomes;                    // for each and each input: a TWIN_ value, or bits of the child's key
} Twins;

enum { TWIN_LAG, TWIN_FAILED };

// A stepped batch in the cache. Its Delta follows the jobs.
typedef struct BatchDelta {
    const struct BatchDelta *next; // of the same worker
    uint32_t size;
    uint32_t count;
    uint32_t jobs[];
} BatchDelta;

// What a level counts, summed over workers and ranks.
typedef struct {
    uint64_t passed; // children that did not fail
    uint64_t lost;
    uint64_t stopped;
    Speeds speeds;
} LevelCounts;

// The best way to the goal so far, in one level.
typedef struct {
    BeamNode node;
    uint32_t coast;
    uint32_t found;
} BeamFinish;

// What each worker keeps for the engine.
typedef struct {
    _Alignas(64) LevelCounts counts;
    BeamFinish finish;
    uint64_t *rows;
    const BatchDelta *first_cached;
    BatchDelta *last_cached;
    size_t cached_count;
    bool uncached; // it has stepped a batch that is not among them
    RecordCursor cursor;
    uint64_t rebased_at; // the frontier whose base its batch has
    Arena scratch;
    size_t count; // what its last job counted, or left in `scratch`
    size_t first; // where its share of some output starts
    const BeamNode *best;
    LaneSet *allowed;  // for each input
    uint32_t lag_jobs; // of its last parents: the jobs that a lag frame made needless
    bool expects_polls;
    Fork fork;
    Buffer twin_checks;
    Buffer *outboxes; // what is to go to each rank
} BeamWorker;

// One run from the start state. Checkpoints hold it as it is.
typedef struct {
    uint32_t number;
    uint32_t depth;
    uint32_t width;
    uint32_t frame_limit;
    uint32_t horizon;      // if not 0, the width is paced to get there in time...
    uint32_t least_width;  // ...but not below this
    uint32_t follow_until; // before this depth there is only the reference line
    uint32_t coast_from;
    uint32_t improved_at;
    uint32_t widest;
    uint8_t coasts; // it seeks the earliest last input, and its reference is the best route
    uint8_t dropped;
    uint8_t narrowed;
    uint8_t odd_frame; // this and the next are for twins.c
    uint32_t matter;
    uint64_t best_merit;
    double began;
    double recent_seconds; // two fading sums, for the cost of a state
    double recent_states;
    Speeds speeds; // a fading sum of the levels' counts
} BeamPass;

typedef struct {
    const SearchProblem *problem;
    const SearchOptions *options;
    SearchResult *result; // the best of the passes that have ended
    Cluster *cluster;
    Mail mail;
    Buffer remote_records; // see exchange.h
    WorkerPool *pool;
    BeamWorker *workers;

    uint64_t budget; // bytes for all that grows
    double began;
    double now; // since the search began; the same on all ranks
    bool interrupted;
    CheckpointClock checkpoint_clock;

    BeamPass pass;
    SearchLog log;
    Frontier frontier;
    uint64_t frontier_number;
    uint64_t tried; // the states that have been stepped, times the inputs
    Twins twins;
    Arena order;      // the indexes of the states that have jobs, in the order in which to step them
    uint32_t parents; // how many those are
    uint64_t wasted;  // instructions that fuller batches would have saved, up to the last level
    States next;      // the bytes of the next frontier, while those of this one may still be stepped
    Children children;
    LevelCounts counts;
    BeamFinish finish;
    Seen seen;
    bool uses_seen;
    bool forks;
    uint64_t seen_total;
    History history;

    uint8_t apart[64];     // all workers keep changing what follows, and only read what is above
    atomic_size_t claimed; // of the work that the workers are sharing
    atomic_size_t cache_used;
} Beam;

static inline BeamNode *frontier_nodes(const Frontier *frontier) {
    return frontier->nodes.bytes;
}

static inline BeamNode *children_nodes(const Beam *beam) {
    return beam->children.nodes.bytes;
}

static inline uint8_t *children_tags(const Beam *beam) {
    return beam->children.tags.bytes;
}

static inline bool beam_spreads(const Beam *beam) {
    return beam->problem->evaluator.has_position && beam->problem->strategy == SEARCH_BEAM;
}

// A reset acts whether or not the pad is read.
static inline bool is_pad_only(Input input) {
    return input >> INPUT_BUTTON_BITS == 0;
}

static inline uint8_t tag_of(uint64_t hash) {
    return (uint8_t)(1 + seen_part(hash));
}

static inline bool tag_lives(uint8_t tag) {
    return tag != TAG_DEAD && tag != TAG_SPARE;
}

// Of the 64 nodes from `at`, those that come before `end`.
static inline LaneSet tags_present(size_t at, size_t end) {
    return lanes_first(end - at < 64 ? (uint32_t)(end - at) : 64);
}

// Those of them whose tags are among the `range` from `first`.
static inline LaneSet tags_within(const uint8_t *tags, size_t at, size_t end, uint8_t first, uint8_t range) {
    uint8_t flags[64] = {0};
    if (end - at >= 64) {
        for (size_t i = 0; i < 64; i++) {
            flags[i] = (uint8_t)(tags[at + i] - first) < range;
        }
    } else {
        for (size_t i = 0; i < end - at; i++) {
            flags[i] = (uint8_t)(tags[at + i] - first) < range;
        }
    }
    return lanes_of_flags(flags);
}

static inline LaneSet tags_living(const uint8_t *tags, size_t at, size_t end) {
    return tags_within(tags, at, end, 1, SEEN_PARTS);
}

// The same, for a pass that reads those nodes: it also asks for those of the next 64.
static inline __attribute__((always_inline)) LaneSet tags_to_read(const BeamNode *nodes, const uint8_t *tags,
                                                                  size_t at, size_t end) {
    FOR_EACH_LANE(i, at + 64 < end ? tags_living(tags, at + 64, end) : 0) {
        __builtin_prefetch(&nodes[at + 64 + i]);
    }
    return tags_living(tags, at, end);
}

// beam.c
bool beam_open(Beam *beam, const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
               Error *error);
void beam_close(Beam *beam);
// Runs a job on the workers, at once if there are enough nodes. It may share out work through `claimed`.
bool beam_run(Beam *beam, WorkerJob *job, void *context, size_t nodes, Error *error);
// The sum of the workers' counts, on this rank. Sets each worker's `first` to the sum before it.
size_t beam_count(Beam *beam);
// Where a worker's share of `count` things begins; the next worker's begins where it ends.
size_t beam_share(const Beam *beam, size_t count, uint32_t worker);
// Lists the nodes whose tags fall to this worker, and returns how many. Without `indexes` it only counts.
size_t beam_pick(const Beam *beam, const uint8_t *tags, const Worker *worker, uint32_t *indexes);
// Makes the worker's scratch space that large. Its contents are lost.
bool beam_scratch(const Beam *beam, Worker *worker, size_t size);
// On all ranks, since this run began.
uint64_t beam_steps(Beam *beam);
// Sets `now` and `interrupted`.
void beam_read_clock(Beam *beam);
// The reference line's inputs.
Route beam_reference(const Beam *beam);
// Whether to give up the level in progress.
bool beam_must_stop(const Beam *beam);
// Gives the worker's batch the frontier's base, if it lacks it, and loads those states.
void beam_load(Beam *beam, Worker *worker, const uint32_t *indexes, uint32_t count);
void finish_offer(BeamFinish *finish, const BeamNode *node, uint32_t coast);
// Sums the workers' counts and finds the best of their finishes, over all ranks, and clears them.
bool beam_collect(Beam *beam, Error *error);

// budget.c
// For arena_fit.
size_t budget_slack(const Beam *beam);
// The scratch space that the greediest step takes for each child.
size_t budget_scratch(const Beam *beam);
// What this rank may use for the cache and the next frontier together.
size_t budget_spare(const Beam *beam);
// How many children may survive this level.
uint64_t budget_width(const Beam *beam);
uint64_t budget_seen_keys(const Beam *beam);
uint64_t budget_used(const Beam *beam);

// twins.c
void twins_open(Beam *beam);
// Chooses the jobs to leave out.
bool twins_plan(Beam *beam, Error *error);
// After the steps. Returns whether the plan has proved wrong, so that the level must be planned and stepped
// again.
bool twins_learn(Beam *beam);
// Names the rank that steps a state. Twins have the same.
uint64_t twins_hash(const Beam *beam, const BeamNode *node);

static inline uint64_t twins_skips(const Beam *beam, uint32_t index) {
    return beam->twins.enabled ? ((const uint64_t *)beam->twins.skips.bytes)[index] : 0;
}

static inline uint32_t *twins_outcomes(const Beam *beam, uint32_t index) {
    return (uint32_t *)beam->twins.outcomes.bytes + (size_t)index * beam->problem->input_count;
}

static inline uint32_t beam_jobs_of(const Beam *beam, uint32_t index) {
    return beam->problem->input_count - lanes_count(twins_skips(beam, index));
}

// regroup.c
bool beam_regroup(Beam *beam, Error *error);

// expand.c
bool beam_expand(Beam *beam, Error *error);

// parents.c
// Makes these jobs' children dead, and gives them no slot.
void beam_clear_jobs(const Beam *beam, size_t first, size_t count);
// `first` is a place in `order`, and `count` at most the lanes.
bool beam_expand_parents(Beam *beam, Worker *worker, uint32_t first, uint32_t count);

// jobs.c
// Steps these jobs again, one in each lane, and leaves the children in the worker's batch. It needs only the
// parents' bytes, not their nodes.
void beam_step_jobs(Beam *beam, Worker *worker, const uint32_t *jobs, uint32_t count);

// merge.c
bool beam_merge(Beam *beam, Error *error);
// Adds the living children to the seen-set.
bool beam_remember(Beam *beam, Error *error);

// spread.c
bool beam_spread(Beam *beam, Error *error);

// cut.c
static inline SortKey cut_order(const BeamNode *node) {
    return node->on_reference ? (SortKey){0} : node_order(node, node->priority);
}
// The cut_order of the `keep`th of the living nodes of all ranks. There must be that many. `tags` may be
// NULL.
bool beam_threshold(Beam *beam, const BeamNode *nodes, const uint8_t *tags, size_t count, uint64_t keep,
                    SortKey *threshold, Error *error);
bool beam_cut(Beam *beam, uint64_t keep, Error *error);

// fill.c
// Gives the frontier, whose nodes are already the survivors, their records and its totals.
bool beam_fill(Beam *beam, Error *error);

// commit.c
bool beam_commit(Beam *beam, Error *error);
// Finds the best node, the reference's node and a base for a frontier that has just been filled.
bool beam_admit(Beam *beam, Error *error);

// coast.c
bool beam_coast(Beam *beam, Error *error);

// pass.c
// Puts the start state in the frontier, for the pass that `beam->pass` describes.
bool pass_begin(Beam *beam, Error *error);
// Runs levels until the pass ends. Fills the route, which the caller frees.
bool pass_run(Beam *beam, SearchEnd *end, Route *route, Error *error);

// plan.c
void plan_first(Beam *beam);
// Describes another pass, if one is worth running after one that ended so.
bool plan_next(Beam *beam, SearchEnd end);
// The width for the level in progress.
uint32_t plan_width(const Beam *beam);
bool plan_is_stalled(const Beam *beam);
// When the pass in progress must end; 0 for never.
double plan_deadline(const Beam *beam);

// resume.c
bool beam_save(Beam *beam, Error *error);
// Sets `*resumed` if there was a checkpoint to go on from.
bool beam_resume(Beam *beam, bool *resumed, Error *error);
