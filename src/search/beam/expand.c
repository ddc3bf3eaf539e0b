// Steps the frontier. A hand takes one batch's worth of parents at a time. It steps each on its first input,
// and then on the others only if that frame read the pad.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/beam/beam.h"

// With several ranks, one slice of the children travels while the next is stepped.
enum { SLICES = 8, PARENTS_A_SLICE = 1024 };

#define LINE_SALT 0x5851F42D4C957F2DU // keeps the reference line from merging with its twins

typedef struct {
    uint32_t parent;
    uint32_t code; // the input's index; input_count for the reference's input
} Job;

static Job job_of(const Beam *beam, uint32_t job) {
    const uint32_t inputs = beam->problem->input_count;
    if (job + 1 == beam->children.jobs) {
        return (Job){(uint32_t)beam->frontier.line, inputs};
    }
    return (Job){job / inputs, job % inputs};
}

static LaneSet step(Beam *beam, Hand *hand, const Job *jobs, uint32_t count, Ruling *ruling) {
    const SearchProblem *problem = beam->problem;
    const Node *nodes = frontier_nodes(&beam->frontier);
    uint32_t parents[LANES_LIMIT] = {0};
    Input inputs[LANES_LIMIT] = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        const Job job = jobs[lane];
        parents[lane] = job.parent;
        inputs[lane] = job.code < problem->input_count ? problem->inputs[job.code]
                                                       : beam_reference(beam).inputs[beam->pass.depth];
        ruling->stage[lane] = nodes[job.parent].stage;
        ruling->carried[lane] = nodes[job.parent].carried;
    }
    beam_load(beam, hand, parents, count);
    ruling->active = lanes_first(count);
    ruling->depth = beam->pass.depth + 1;
    return hand_step(hand, inputs, ruling);
}

LaneSet beam_step_jobs(Beam *beam, Hand *hand, const uint32_t *jobs, uint32_t count, Ruling *ruling) {
    Job decoded[LANES_LIMIT];
    for (uint32_t lane = 0; lane < count; lane++) {
        decoded[lane] = job_of(beam, jobs[lane]);
    }
    return step(beam, hand, decoded, count, ruling);
}

static void shelve(Beam *beam, const Hand *hand, const uint32_t *jobs, uint32_t count) {
    Children *children = &beam->children;
    const Batch *batch = &hand->machine->batch;
    const size_t bytes = sizeof(Parcel) + count * sizeof *jobs + delta_size(&hand->changes, batch->lanes);
    const size_t size = (bytes + 7) / 8 * 8;
    const size_t at = atomic_fetch_add_explicit(&children->shelf_used, size, memory_order_relaxed);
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

static uint64_t next_tie(const Beam *beam, const Node *parent, uint32_t code) {
    const uint64_t changes = parent->tie >> TIE_HASH_BITS;
    const bool changed = code != history_last_code(&beam->history, parent->trail) && changes < UINT16_MAX;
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

// Steps one batch of jobs and makes their nodes. Returns the lanes that read a pad.
static LaneSet run_batch(Beam *beam, Hand *hand, const uint32_t *jobs, uint32_t count) {
    Desk *desk = &beam->desks[hand->number];
    Job decoded[LANES_LIMIT];
    for (uint32_t lane = 0; lane < count; lane++) {
        decoded[lane] = job_of(beam, jobs[lane]);
    }
    Ruling ruling = {0};
    const LaneSet polled = step(beam, hand, decoded, count, &ruling);
    const bool on_line = decoded->code == beam->problem->input_count;
    ruling.active &= on_line ? 1 : ~ruling.failed;
    if (!ruling.active) {
        return polled;
    }
    uint64_t keys[LANES_LIMIT];
    hand_hash(hand, &ruling, keys);
    changes_add_rows(&hand->changes, desk->rows);
    shelve(beam, hand, jobs, count);
    desk->tally.passed += lanes_count(ruling.active);

    const Node *parents = frontier_nodes(&beam->frontier);
    Node *children = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    const bool has_position = beam->problem->judge.has_position;
    FOR_EACH_LANE(lane, ruling.active) {
        const Node *parent = &parents[decoded[lane].parent];
        const uint64_t key = on_line ? keys[lane] ^ LINE_SALT : keys[lane];
        Node *child = &children[jobs[lane]];
        *child = (Node){.key = key,
                        .tie = next_tie(beam, parent, decoded[lane].code),
                        .trail = history_extend(&beam->history, parent->trail, decoded[lane].code),
                        .carried = ruling.carried[lane],
                        .score = ruling.score[lane],
                        .anchor = parent->anchor,
                        .job = jobs[lane],
                        .rank = (uint16_t)beam->cluster->rank,
                        .stage = ruling.stage[lane],
                        .still = key == parent->key,
                        .on_line = on_line};
        if (has_position) {
            locate(child, parent, &ruling, lane, &desk->tally);
        }
        tags[jobs[lane]] = tag_of(key);
    }
    FOR_EACH_LANE(lane, ruling.goal) {
        finish_offer(&desk->finish, &children[jobs[lane]], 0);
    }
    return polled;
}

// A parent whose children all have one key has no say in this frame, so they may be waiting.
static void mark_waiting(const Beam *beam, uint32_t parent) {
    const uint32_t inputs = beam->problem->input_count;
    Node *children = children_nodes(beam) + (size_t)parent * inputs;
    const uint8_t *tags = children_tags(beam) + (size_t)parent * inputs;
    const Node *eldest = NULL;
    bool forced = true;
    for (uint32_t i = 0; i < inputs && forced; i++) {
        if (tags[i] != TAG_DEAD) {
            eldest = eldest ? eldest : &children[i];
            forced = children[i].key == eldest->key;
        }
    }
    const uint32_t wait = frontier_nodes(&beam->frontier)[parent].wait + 1U;
    for (uint32_t i = 0; i < inputs; i++) {
        if (tags[i] != TAG_DEAD && (forced || children[i].still)) {
            children[i].wait = wait % (1U << WAIT_BITS);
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
        uint32_t parents[LANES_LIMIT];
        for (uint32_t lane = 0; lane < count; lane++) {
            parents[lane] = first + lane;
        }
        beam_load(beam, hand, parents, count);
        judge->allow(hand->seat, beam->pass.depth, lanes_first(count), allowed);
    }
}

// Steps each parent on its first input. Takes that input out of `allowed`, and all the others too where the
// pad was not read. A reset acts whether or not it is.
static void run_first_inputs(Beam *beam, Hand *hand, uint32_t first, LaneSet *allowed) {
    const SearchProblem *problem = beam->problem;
    uint32_t jobs[LANES_LIMIT];
    uint32_t count = 0;
    LaneSet served = 0;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        const LaneSet fresh = problem->inputs[code] >> INPUT_BUTTON_BITS ? 0 : allowed[code] & ~served;
        FOR_EACH_LANE(lane, fresh) {
            jobs[count++] = (first + lane) * problem->input_count + code;
        }
        allowed[code] &= ~fresh;
        served |= fresh;
    }
    LaneSet deaf = 0;
    FOR_EACH_LANE(lane, count > 0 ? lanes_first(count) & ~run_batch(beam, hand, jobs, count) : 0) {
        deaf |= (LaneSet)1 << (jobs[lane] / problem->input_count - first);
    }
    for (uint32_t code = 0; deaf && code < problem->input_count; code++) {
        allowed[code] &= problem->inputs[code] >> INPUT_BUTTON_BITS ? ~(LaneSet)0 : ~deaf;
    }
}

static void expand_parents(Beam *beam, Hand *hand, uint32_t first, uint32_t count) {
    Desk *desk = &beam->desks[hand->number];
    const uint32_t inputs = beam->problem->input_count;
    memset(children_tags(beam) + (size_t)first * inputs, TAG_DEAD, (size_t)count * inputs);
    memset((uint32_t *)beam->children.slots.bytes + (size_t)first * inputs, 0,
           (size_t)count * inputs * sizeof(uint32_t));
    if (beam->pass.depth < beam->pass.follow_until) {
        return;
    }
    find_allowed(beam, hand, first, count, desk->allowed);
    run_first_inputs(beam, hand, first, desk->allowed);
    uint32_t waiting = 0;
    for (uint32_t code = 0; code < inputs; code++) {
        FOR_EACH_LANE(lane, desk->allowed[code]) {
            desk->jobs[waiting++] = (first + lane) * inputs + code;
        }
    }
    for (uint32_t done = 0; done < waiting; done += beam->crew.lanes) {
        run_batch(beam, hand, desk->jobs + done, MIN(waiting - done, beam->crew.lanes));
    }
    for (uint32_t parent = first; beam->uses_seen && parent < first + count; parent++) {
        mark_waiting(beam, parent);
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
    const uint32_t lanes = beam->crew.lanes;
    for (size_t first = 0; (first = slice->first + atomic_fetch_add(&beam->claimed, lanes)) < slice->end;) {
        if (beam_must_stop(beam)) {
            beam->desks[hand->number].tally.stopped++;
            memset(children_tags(beam) + first * beam->problem->input_count, TAG_DEAD,
                   MIN(slice->end - first, lanes) * beam->problem->input_count);
            continue;
        }
        expand_parents(beam, hand, (uint32_t)first, (uint32_t)MIN(slice->end - first, lanes));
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
    atomic_store(&children->shelf_used, 0);
    for (Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        desk->parcels = NULL;
        memset(desk->rows, 0, beam->crew.state_size / 8);
    }
    arena_trim(&beam->next.states.records, children->shelf_limit + slack);
    return arena_fit(&children->nodes, jobs * sizeof(Node), slack, error) &&
           arena_fit(&children->tags, jobs, slack, error) &&
           arena_fit(&children->slots, jobs * sizeof(uint32_t), slack, error) &&
           arena_reserve(&children->shelf, children->shelf_limit, slack, error);
}

static void follow_line(Beam *beam) {
    const uint32_t job = beam->children.jobs - 1;
    children_tags(beam)[job] = TAG_DEAD;
    ((uint32_t *)beam->children.slots.bytes)[job] = 0;
    if (beam->frontier.line >= 0 && beam->pass.depth < beam_reference(beam).frames) {
        run_batch(beam, beam->crew.hands, &job, 1);
    }
}

static bool run_slices(Beam *beam, Error *error) {
    const uint32_t ranks = beam->cluster->ranks;
    const size_t inputs = beam->problem->input_count;
    const size_t count = beam->frontier.count;
    const size_t slices = ranks > 1 ? MIN(beam->frontier.total / ranks / PARENTS_A_SLICE + 1, SLICES) : 1;
    Slice slice = {.beam = beam};
    for (size_t n = 1; n <= slices; n++) {
        slice.first = slice.end;
        slice.end = n == slices ? count : count * n / slices / LANES_LIMIT * LANES_LIMIT;
        const bool several = slice.end - slice.first > beam->crew.lanes;
        if (!beam_run(beam, expand_slice, &slice, several ? WORTH_SHARING : 0, error) ||
            (slice.posted && !exchange_receive(beam, slice.first * inputs, error))) {
            return false;
        }
        slice.posted = ranks > 1;
        const size_t end = n == slices ? beam->children.jobs : slice.end * inputs;
        if (slice.posted && !exchange_post(beam, slice.first * inputs, end, exchange_by_key, error)) {
            return false;
        }
    }
    return !slice.posted || exchange_receive(beam, beam->children.jobs, error);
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
    arena_touch(&children->shelf, MIN(atomic_load(&children->shelf_used), children->shelf_limit));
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
