// Makes the living children the next frontier, in the order of their jobs.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"

static bool count_living(void *context, Hand *hand) {
    const Beam *beam = context;
    const size_t end = beam_share(beam, beam->children.count, hand->number + 1);
    size_t count = 0;
    for (size_t at = beam_share(beam, beam->children.count, hand->number); at < end; at += 64) {
        count += lanes_count(tags_living(children_tags(beam), at, end));
    }
    beam->desks[hand->number].count = count;
    return true;
}

static bool copy_living(void *context, Hand *hand) {
    const Beam *beam = context;
    const Node *children = children_nodes(beam);
    Node *next = frontier_nodes(&beam->frontier);
    uint32_t *slots = beam->children.slots.bytes;
    const bool alone = beam->cluster->ranks == 1;
    uint32_t count = (uint32_t)beam->desks[hand->number].first;
    const size_t end = beam_share(beam, beam->children.count, hand->number + 1);
    for (size_t at = beam_share(beam, beam->children.count, hand->number); at < end; at += 64) {
        FOR_EACH_LANE(i, tags_living(children_tags(beam), at, end)) {
            next[count++] = children[at + i];
            if (alone) {
                slots[at + i] = count;
            }
        }
    }
    return true;
}

// Points the lanes at the records of their jobs, and returns those that have one.
static LaneSet find_records(const Beam *beam, const uint32_t *jobs, uint32_t count, uint8_t **records) {
    const uint32_t *slots = beam->children.slots.bytes;
    const size_t own = beam->frontier.count;
    const size_t stride = beam->next.stride;
    uint8_t *const firsts[] = {states_record(&beam->next, 0), lent_record(beam, 0)};
    LaneSet wanted = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        const uint32_t slot = slots[jobs[lane]];
        const bool lent = slot > own;
        records[lane] = firsts[lent] + (slot - (slot != 0) - lent * own) * stride;
        wanted |= (LaneSet)(slot != 0) << lane;
    }
    return wanted;
}

static bool unpack_parcels(void *context, Hand *hand) {
    const Beam *beam = context;
    for (const Parcel *parcel = beam->desks[hand->number].parcels; parcel; parcel = parcel->previous) {
        uint8_t *records[LANES_LIMIT];
        const LaneSet wanted = find_records(beam, parcel->jobs, parcel->count, records);
        if (wanted) {
            states_pack_delta(&beam->next, (const Delta *)(parcel->jobs + parcel->count), wanted, records,
                              hand->scratch);
        }
    }
    return true;
}

static void step_again(Beam *beam, Hand *hand, const uint32_t *jobs, uint32_t count) {
    uint8_t *records[LANES_LIMIT];
    beam_step_jobs(beam, hand, jobs, count);
    states_pack_batch(&beam->next, &hand->machine->batch, find_records(beam, jobs, count, records), records,
                      hand->scratch);
}

static bool step_survivors(void *context, Hand *hand) {
    Beam *beam = context;
    const uint32_t *slots = beam->children.slots.bytes;
    const size_t stretch = (size_t)beam->crew.lanes * beam->problem->input_count;
    uint32_t jobs[LANES_LIMIT] = {0};
    uint32_t count = 0;
    for (size_t first = 0; (first = atomic_fetch_add(&beam->claimed, stretch)) < beam->children.jobs;) {
        for (size_t job = first; job < MIN(first + stretch, beam->children.jobs); job++) {
            jobs[count] = (uint32_t)job;
            count += slots[job] != 0;
            if (count == beam->crew.lanes) {
                step_again(beam, hand, jobs, count);
                count = 0;
            }
        }
    }
    if (count > 0) {
        step_again(beam, hand, jobs, count);
    }
    return true;
}

static bool fill_records(Beam *beam, Error *error) {
    const size_t records = beam->frontier.count;
    Children *children = &beam->children;
    const size_t bytes = records * states_stride(children->rows, beam->crew.state_size);
    const bool shelved = atomic_load(&beam->shelf_used) <= children->shelf_limit &&
                         bytes + children->shelf.resident <= budget_spare(beam) + budget_slack(beam);
    if (!shelved) {
        arena_trim(&children->shelf, budget_spare(beam) - MIN(bytes, budget_spare(beam)));
    }
    if (!states_shape(&beam->next, beam->frontier.states.base, children->rows, records, budget_slack(beam),
                      error)) {
        return false;
    }
    return shelved ? beam_run(beam, unpack_parcels, beam, children->jobs, error)
                   : beam_run(beam, step_survivors, beam, WORTH_SHARING, error);
}

// Looks over the hand's share of the frontier: its records, its best node and the line.
static bool survey(void *context, Hand *hand) {
    Beam *beam = context;
    Frontier *frontier = &beam->frontier;
    Desk *desk = &beam->desks[hand->number];
    const size_t first = beam_share(beam, frontier->count, hand->number);
    const size_t end = beam_share(beam, frontier->count, hand->number + 1);
    if (!beam_scratch(beam, hand, 2 * (size_t)frontier->states.stride)) {
        return false;
    }
    memset(desk->scratch.bytes, 0, 2 * (size_t)frontier->states.stride);
    states_survey(&frontier->states, first, end - first, desk->scratch.bytes);
    const Node *nodes = frontier_nodes(frontier);
    const Node *best = NULL;
    for (size_t i = first; i < end; i++) {
        best = !best || node_beats(&nodes[i], best) ? &nodes[i] : best;
        if (nodes[i].on_line) {
            frontier->line = (int64_t)i;
        }
    }
    desk->best = best;
    return true;
}

static bool find_best(Beam *beam, Error *error) {
    Buffer bests = {0};
    for (const Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        if (desk->best) {
            buffer_append(&bests, desk->best, sizeof(Node));
        }
    }
    const bool gathered = cluster_gather(beam->cluster, &bests, error);
    for (size_t i = 0; gathered && i < bests.size / sizeof(Node); i++) {
        const Node *node = (const Node *)bests.data + i;
        if (i == 0 || node_beats(node, &beam->frontier.best)) {
            beam->frontier.best = *node;
        }
    }
    buffer_free(&bests);
    return gathered;
}

bool beam_admit(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    frontier->line = -1;
    beam->frontier_number++;
    if (!beam_run(beam, survey, beam, frontier->count, error)) {
        return false;
    }
    const size_t words = 2 * (size_t)frontier->states.stride / sizeof(uint64_t);
    uint64_t *bits = beam->desks->scratch.bytes;
    for (const Desk *desk = beam->desks + 1; desk < beam->desks + beam->crew.count; desk++) {
        for (size_t word = 0; word < words; word++) {
            bits[word] |= ((const uint64_t *)desk->scratch.bytes)[word];
        }
    }
    cluster_reduce(beam->cluster, bits, words, REDUCE_OR);
    states_settle(&frontier->states, (const uint8_t *)bits);
    return find_best(beam, error);
}

// Adds a portion of every rank's trails to the history, and anchors this rank's nodes to theirs.
static bool tie_off_portion(Beam *beam, Node *nodes, uint32_t count, Error *error) {
    Buffer links = {0};
    Link *own = (Link *)buffer_extend(&links, count * sizeof(Link));
    uint32_t before = 0;
    bool added = cluster_count_before(beam->cluster, count, &before, error);
    for (uint32_t i = 0; own && i < count; i++) {
        own[i] = (Link){.trail = nodes[i].trail, .anchor = nodes[i].anchor};
        nodes[i].anchor = beam->history.count + before + i + 1;
    }
    added = added && cluster_gather(beam->cluster, &links, error) &&
            history_add(&beam->history, (const Link *)links.data, links.size / sizeof(Link), error);
    buffer_free(&links);
    return added;
}

static bool tie_off_trails(Beam *beam, Error *error) {
    enum { PORTION = 1 << 14 };
    Node *nodes = frontier_nodes(&beam->frontier);
    const uint32_t count = beam->frontier.count;
    const uint64_t most = cluster_max(beam->cluster, count);
    for (uint32_t done = 0; done < most; done += PORTION) {
        const uint32_t first = MIN(done, count);
        if (!tie_off_portion(beam, nodes + first, MIN(count - first, PORTION), error)) {
            return false;
        }
    }
    const uint32_t untrimmed = beam->history.count;
    const bool trimmed = history_trim(&beam->history, (uint32_t)beam->frontier.total, error);
    for (uint32_t i = 0; i < count; i++) {
        nodes[i].anchor -= untrimmed - beam->history.count;
    }
    return trimmed;
}

bool beam_commit(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    const size_t work = beam->children.count;
    if ((beam->uses_seen && !beam_remember(beam, error)) ||
        !beam_run(beam, count_living, beam, work / 16, error)) {
        return false;
    }
    frontier->count = (uint32_t)beam_count(beam);
    const bool alone = beam->cluster->ranks == 1;
    if (!arena_fit(&frontier->nodes, frontier->count * sizeof(Node), budget_slack(beam), error) ||
        !beam_run(beam, copy_living, beam, work, error) || !(alone || exchange_requests(beam, error)) ||
        !fill_records(beam, error) || !(alone || exchange_records(beam, error))) {
        return false;
    }
    const States spent = frontier->states;
    frontier->states = beam->next;
    beam->next = spent;
    beam->frontier.total = cluster_sum(beam->cluster, beam->frontier.count);
    beam->pass.depth++;
    return (beam->pass.depth % beam->history.span != 0 || tie_off_trails(beam, error)) &&
           beam_admit(beam, error);
}
