// Steps the frontier. A hand takes one batch's worth of parents at a time. A parent whose frame reads no pad
// has only one child, that of its first input. Where many are like that, first inputs are stepped before the
// others.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/beam/beam.h"

// Under one job in this many, wasted lanes cost less than a batch of nothing but first inputs.
enum { FEW_DEAF = 8 };

#define LINE_SALT 0x5851F42D4C957F2DU // keeps the reference line from merging with its twins

// The jobs of one batch.
typedef struct {
    uint32_t count;
    LaneSet unless_deaf; // lanes that make a child only if they read a pad
    uint32_t jobs[LANES_LIMIT];
    uint32_t parents[LANES_LIMIT];
    uint32_t codes[LANES_LIMIT]; // the input's index; input_count for the reference's input
} Shift;

static const uint32_t *order_of(const Beam *beam) {
    return beam->order.bytes;
}

static void add_job(const Beam *beam, Shift *shift, uint32_t position, uint32_t code) {
    const uint32_t lane = shift->count++;
    shift->jobs[lane] = position * beam->problem->input_count + code;
    shift->parents[lane] = order_of(beam)[position];
    shift->codes[lane] = code;
}

static void add_line_job(const Beam *beam, Shift *shift) {
    const uint32_t lane = shift->count++;
    shift->jobs[lane] = beam->children.jobs - 1;
    shift->parents[lane] = (uint32_t)beam->frontier.line;
    shift->codes[lane] = beam->problem->input_count;
}

static void load_shift(Beam *beam, Hand *hand, const Shift *shift, Input *inputs) {
    const Input *choices = beam->problem->inputs;
    const uint32_t line_code = beam->problem->input_count;
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        const uint32_t code = shift->codes[lane];
        inputs[lane] = code < line_code ? choices[code] : beam_reference(beam).inputs[beam->pass.depth];
    }
    beam_load(beam, hand, shift->parents, shift->count);
}

static LaneSet step(Beam *beam, Hand *hand, const Shift *shift, Ruling *ruling) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    Input inputs[LANES_LIMIT] = {0};
    load_shift(beam, hand, shift, inputs);
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        ruling->stage[lane] = nodes[shift->parents[lane]].stage;
        ruling->carried[lane] = nodes[shift->parents[lane]].carried;
    }
    ruling->active = lanes_first(shift->count);
    ruling->depth = beam->pass.depth + 1;
    return hand_step(hand, inputs, ruling);
}

void beam_step_jobs(Beam *beam, Hand *hand, const uint32_t *jobs, uint32_t count) {
    const uint32_t input_count = beam->problem->input_count;
    Shift shift = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        if (jobs[lane] + 1 == beam->children.jobs) {
            add_line_job(beam, &shift);
        } else {
            add_job(beam, &shift, jobs[lane] / input_count, jobs[lane] % input_count);
        }
    }
    Input inputs[LANES_LIMIT] = {0};
    load_shift(beam, hand, &shift, inputs);
    hand_run(hand, inputs, lanes_first(count));
}

static void shelve(Beam *beam, const Hand *hand, const uint32_t *jobs, uint32_t count) {
    Children *children = &beam->children;
    const Batch *batch = &hand->machine->batch;
    const size_t bytes = sizeof(Parcel) + count * sizeof *jobs + delta_size(&hand->changes, batch->lanes);
    const size_t size = (bytes + 7) / 8 * 8;
    const size_t at = atomic_fetch_add_explicit(&beam->shelf_used, size, memory_order_relaxed);
    if (at + size <= children->shelf_limit) {
        Desk *desk = &beam->desks[hand->number];
        Parcel *parcel = (Parcel *)((uint8_t *)children->shelf.bytes + at);
        parcel->previous = desk->parcels;
        parcel->count = count;
        memcpy(parcel->jobs, jobs, count * sizeof *jobs);
        delta_write((Delta *)(parcel->jobs + count), &hand->changes, batch);
        desk->parcels = parcel;
    }
}

static uint64_t next_tie(const History *history, const Node *parent, uint32_t code) {
    const uint64_t changes = parent->tie >> TIE_HASH_BITS;
    const bool changed = (code != history_last_code(history, parent->trail)) & (changes < UINT16_MAX);
    return (changes + changed) << TIE_HASH_BITS | random_mix(parent->tie + code + 1) >> (64 - TIE_HASH_BITS);
}

static void locate(Node *child, const Node *parent, const Ruling *ruling, uint32_t lane, Tally *tally) {
    child->x = ruling->x[lane];
    child->y = ruling->y[lane];
    child->zone = (uint32_t)ruling->zone[lane];
    const uint32_t dx = (uint32_t)child->x - (uint32_t)parent->x;
    const uint32_t dy = (uint32_t)child->y - (uint32_t)parent->y;
    const uint64_t position = (uint64_t)(uint32_t)child->x << 32 | (uint32_t)child->y;
    child->spot = (uint16_t)random_mix(position * LINE_SALT + ((uint64_t)dx << 32 | dy));
    speeds_note(&tally->speeds, 0, dx);
    speeds_note(&tally->speeds, 1, dy);
}

static void make_nodes(const Beam *beam, const Shift *shift, const Ruling *ruling, const uint64_t *keys,
                       Tally *tally) {
    // Copies, because the compiler must assume that each store to a tag may change what a pointer leads to.
    const History history = beam->history;
    const Node *parents = frontier_nodes(&beam->frontier);
    Node *children = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    const uint16_t rank = (uint16_t)beam->cluster->rank;
    const bool has_position = beam->problem->judge.has_position;
    FOR_EACH_LANE(lane, ruling->active) {
        const Node *parent = &parents[shift->parents[lane]];
        const uint32_t job = shift->jobs[lane];
        children[job] = (Node){.key = keys[lane],
                               .tie = next_tie(&history, parent, shift->codes[lane]),
                               .trail = history_extend(&history, parent->trail, shift->codes[lane]),
                               .carried = ruling->carried[lane],
                               .score = ruling->score[lane],
                               .anchor = parent->anchor,
                               .job = job,
                               .rank = rank,
                               .stage = ruling->stage[lane]};
        if (has_position) {
            locate(&children[job], parent, ruling, lane, tally);
        }
        tags[job] = tag_of(keys[lane]);
    }
    tally->passed += lanes_count(ruling->active);
}

// Steps one batch of jobs and makes their nodes. Returns the lanes that read a pad.
static LaneSet run_shift(Beam *beam, Hand *hand, const Shift *shift) {
    Desk *desk = &beam->desks[hand->number];
    Ruling ruling = {0};
    const LaneSet polled = step(beam, hand, shift, &ruling);
    const bool on_line = shift->codes[0] == beam->problem->input_count;
    const LaneSet needless = shift->unless_deaf & ~polled;
    hand->steps -= lanes_count(needless);
    desk->deaf_jobs += lanes_count(needless);
    ruling.active &= on_line ? 1 : ~ruling.failed & ~needless;
    ruling.goal &= ruling.active;
    if (!ruling.active) {
        return polled;
    }
    uint64_t keys[LANES_LIMIT];
    hand_hash(hand, &ruling, keys);
    keys[0] ^= on_line ? LINE_SALT : 0;
    changes_add_rows(&hand->changes, desk->rows);
    shelve(beam, hand, shift->jobs, shift->count);
    make_nodes(beam, shift, &ruling, keys, &desk->tally);
    if (on_line) {
        children_nodes(beam)[shift->jobs[0]].on_line = true;
    }
    FOR_EACH_LANE(lane, ruling.goal) {
        finish_offer(&desk->finish, &children_nodes(beam)[shift->jobs[lane]], 0);
    }
    return polled;
}

// A parent whose children all have one key has no say in this frame, so they may be waiting. So, less likely,
// may a child that has its parent's key.
static void mark_waiting(const Beam *beam, uint32_t position) {
    const uint32_t inputs = beam->problem->input_count;
    const Node *parent = &frontier_nodes(&beam->frontier)[order_of(beam)[position]];
    Node *children = children_nodes(beam) + (size_t)position * inputs;
    const uint8_t *tags = children_tags(beam) + (size_t)position * inputs;
    uint64_t ones = 0;
    uint64_t zeros = 0;
    bool any_still = false;
    for (uint32_t i = 0; i < inputs; i++) {
        if (tags[i] != TAG_DEAD) {
            ones |= children[i].key;
            zeros |= ~children[i].key;
            any_still |= children[i].key == parent->key;
        }
    }
    const bool forced = (ones & zeros) == 0;
    for (uint32_t i = 0; (forced || any_still) && i < inputs; i++) {
        if (tags[i] != TAG_DEAD && (forced || children[i].key == parent->key)) {
            children[i].wait = (parent->wait + 1U) % (1U << WAIT_BITS);
            children[i].still = !forced;
        }
    }
}

static void find_allowed(Beam *beam, Hand *hand, uint32_t first, uint32_t count, LaneSet *allowed) {
    const Judge *judge = &beam->problem->judge;
    for (uint32_t code = 0; code < beam->problem->input_count; code++) {
        allowed[code] = lanes_first(count);
    }
    if (judge->allow) {
        beam_load(beam, hand, order_of(beam) + first, count);
        judge->allow(hand->seat, beam->pass.depth, lanes_first(count), allowed);
    }
}

// A reset acts whether or not the pad is read.
static bool is_pad_only(Input input) {
    return input >> INPUT_BUTTON_BITS == 0;
}

// Steps each parent on its first input. Takes that input out of `allowed`, and all the others too where the
// pad was not read.
static void run_first_inputs(Beam *beam, Hand *hand, uint32_t first, LaneSet *allowed) {
    const SearchProblem *problem = beam->problem;
    Shift shift = {0};
    LaneSet served = 0;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        const LaneSet fresh = is_pad_only(problem->inputs[code]) ? allowed[code] & ~served : 0;
        FOR_EACH_LANE(n, fresh) {
            add_job(beam, &shift, first + n, code);
        }
        allowed[code] &= ~fresh;
        served |= fresh;
    }
    LaneSet deaf = 0;
    FOR_EACH_LANE(lane, served ? lanes_first(shift.count) & ~run_shift(beam, hand, &shift) : 0) {
        deaf |= (LaneSet)1 << (shift.jobs[lane] / problem->input_count - first);
    }
    for (uint32_t code = 0; deaf && code < problem->input_count; code++) {
        const LaneSet needless = is_pad_only(problem->inputs[code]) ? allowed[code] & deaf : 0;
        beam->desks[hand->number].deaf_jobs += lanes_count(needless);
        allowed[code] &= ~needless;
    }
}

// A batch holds a few parents on all their inputs, not many on one: states part lanes more than inputs do.
static void run_inputs(Beam *beam, Hand *hand, uint32_t first, uint32_t count, const LaneSet *allowed) {
    const SearchProblem *problem = beam->problem;
    const uint32_t lanes = beam->crew.lanes;
    Shift shift = {0};
    for (uint32_t n = 0; n < count; n++) {
        bool has_first = false;
        for (uint32_t code = 0; code < problem->input_count; code++) {
            if (allowed[code] >> n & 1) {
                const bool pad_only = is_pad_only(problem->inputs[code]);
                shift.unless_deaf |= (LaneSet)(has_first && pad_only) << shift.count;
                has_first |= pad_only;
                add_job(beam, &shift, first + n, code);
            }
            if (shift.count == lanes) {
                run_shift(beam, hand, &shift);
                shift.count = 0;
                shift.unless_deaf = 0;
            }
        }
    }
    if (shift.count > 0) {
        run_shift(beam, hand, &shift);
    }
}

static void clear_jobs(const Beam *beam, size_t first, size_t count) {
    memset(children_tags(beam) + first, TAG_DEAD, count);
    memset((uint32_t *)beam->children.slots.bytes + first, 0, count * sizeof(uint32_t));
}

static void expand_parents(Beam *beam, Hand *hand, uint32_t first, uint32_t count) {
    Desk *desk = &beam->desks[hand->number];
    const size_t inputs = beam->problem->input_count;
    clear_jobs(beam, first * inputs, count * inputs);
    if (beam_must_stop(beam)) {
        desk->tally.stopped++;
    } else if (beam->pass.depth >= beam->pass.follow_until) {
        find_allowed(beam, hand, first, count, desk->allowed);
        desk->deaf_jobs = 0;
        if (!desk->expects_polls) {
            run_first_inputs(beam, hand, first, desk->allowed);
        }
        run_inputs(beam, hand, first, count, desk->allowed);
        desk->expects_polls = !beam->crew.serial && desk->deaf_jobs < count * inputs / FEW_DEAF;
        for (uint32_t n = 0; beam->uses_seen && n < count; n++) {
            mark_waiting(beam, first + n);
        }
        exchange_pack(beam, hand, first * inputs, (first + count) * inputs, BY_KEY);
    }
}

typedef struct {
    Beam *beam;
    size_t first;
    size_t end;
    bool posted;
} Slice;

static bool expand_slice(void *context, Hand *hand) {
    const Slice *slice = context;
    Beam *beam = slice->beam;
    uint32_t bite = crew_bite(&beam->crew, slice->end - slice->first);
    for (size_t first = 0; (first = slice->first + atomic_fetch_add(&beam->claimed, bite)) < slice->end;) {
        expand_parents(beam, hand, (uint32_t)first, (uint32_t)MIN(slice->end - first, bite));
        bite =
            crew_bite(&beam->crew, slice->end - MIN(slice->first + atomic_load(&beam->claimed), slice->end));
        if (slice->posted && hand->number == 0) {
            beam->cluster->ops->poll(beam->cluster);
        }
    }
    return true;
}

static bool prepare(Beam *beam, Error *error) {
    Children *children = &beam->children;
    const size_t jobs = (size_t)beam->frontier.count * beam->problem->input_count + 1;
    const size_t slack = budget_slack(beam);
    children->jobs = children->count = (uint32_t)jobs;
    children->vacant = 0;
    children->shelf_limit = budget_spare(beam) / 2;
    atomic_store(&beam->shelf_used, 0);
    for (Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        desk->parcels = NULL;
        desk->expects_polls = false;
        memset(desk->rows, 0, beam->crew.state_size / 8);
    }
    arena_trim(&beam->next.records, children->shelf_limit + slack);
    const size_t lent = (size_t)beam->lent_ends[beam->cluster->ranks - 1] * beam->frontier.states.stride;
    return arena_fit(&children->nodes, jobs * sizeof(Node), slack + lent, error) &&
           arena_fit(&children->tags, jobs, slack, error) &&
           arena_fit(&children->slots, jobs * sizeof(uint32_t), slack, error) &&
           arena_reserve(&children->shelf, children->shelf_limit, slack, error);
}

static void follow_line(Beam *beam) {
    clear_jobs(beam, beam->children.jobs - 1, 1);
    if (beam->frontier.line >= 0 && beam->pass.depth < beam_reference(beam).frames) {
        Shift shift = {0};
        add_line_job(beam, &shift);
        run_shift(beam, beam->crew.hands, &shift);
        exchange_pack(beam, beam->crew.hands, beam->children.jobs - 1, beam->children.jobs, BY_KEY);
    }
}

// With several ranks, one slice of the children travels while the next is stepped.
static bool run_slices(Beam *beam, Error *error) {
    const uint32_t ranks = beam->cluster->ranks;
    const size_t inputs = beam->problem->input_count;
    const size_t count = beam->frontier.count;
    const size_t slices = exchange_slices(beam);
    Slice slice = {.beam = beam};
    for (size_t n = 1; n <= slices; n++) {
        slice.first = slice.end;
        slice.end = n == slices ? count : count * n / slices / LANES_LIMIT * LANES_LIMIT;
        const bool several = slice.end - slice.first > crew_bite(&beam->crew, 0);
        if (!beam_run(beam, expand_slice, &slice, several ? WORTH_SHARING : 0, error) ||
            (slice.posted && !exchange_receive(beam, slice.first * inputs, BY_KEY, error))) {
            return false;
        }
        slice.posted = ranks > 1;
        if (slice.posted && !exchange_post(beam, error)) {
            return false;
        }
    }
    return !slice.posted || exchange_receive(beam, beam->children.jobs, BY_KEY, error);
}

bool beam_expand(Beam *beam, Error *error) {
    Children *children = &beam->children;
    if (!prepare(beam, error)) {
        return false;
    }
    follow_line(beam);
    if (!run_slices(beam, error)) {
        return false;
    }
    arena_touch(&children->shelf, MIN(atomic_load(&beam->shelf_used), children->shelf_limit));
    const size_t words = beam->crew.state_size / 64;
    memset(children->rows, 0, words * sizeof *children->rows);
    for (const Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        for (size_t word = 0; word < words; word++) {
            children->rows[word] |= desk->rows[word];
        }
    }
    cluster_reduce(beam->cluster, children->rows, words, REDUCE_OR);
    return beam_collect(beam, error);
}
