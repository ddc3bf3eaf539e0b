// Keeps the beam from collapsing into near-twins.
//
// The map is cut into places a frame or two of travel across. Within a place, the best state of each spot
// (exact position and speed) comes before the second best of any. The places are ranked by their best states,
// and the r-th state of the n-th place gets priority r * n. So the best place has the most room, the n-th has
// 1/n of that, and a place far behind still keeps its best state: the way round a wall may start there. A few
// spots of each place move up at random, so that its states do not all crowd into its best corner.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/beam/order.h"

enum { TIERS = 16, RANKS_A_WILD_CARD = 4, PRIORITY_LIMIT = (1 << PRIORITY_BITS) - 1 };

// At the front of each worker's scratch space.
typedef struct {
    uint8_t twins[UINT16_MAX + 1]; // by spot
    size_t places;
    SortEntry entries[]; // by place, then best first; then as many spare ones
} PlaceRanking;

typedef struct {
    Beam *beam;
    uint32_t shifts[2];
    const SortEntry *leaders; // the best of each place, best first
    size_t places;
} Spread;

static bool find_places(void *context, Worker *worker) {
    const Spread spread = *(const Spread *)context;
    BeamNode *nodes = children_nodes(spread.beam);
    uint8_t *tags = children_tags(spread.beam);
    const size_t end = beam_share(spread.beam, spread.beam->children.count, worker->number + 1);
    for (size_t at = beam_share(spread.beam, spread.beam->children.count, worker->number); at < end;
         at += 64) {
        FOR_EACH_LANE(i, tags_living(tags, at, end)) {
            BeamNode *node = &nodes[at + i];
            const uint64_t hash = (int32_t)node->zone >= ZONE_ONE_PLACE
                                      ? place_hash(spread.shifts, 0, 0, node->zone, node->stage)
                                      : place_hash(spread.shifts, node->x, node->y, node->zone, node->stage);
            node->place = (uint32_t)(hash >> (64 - PRIORITY_BITS));
            tags[at + i] = tag_of(node_place_hash(node));
        }
    }
    return true;
}

static uint32_t place_of(const SortEntry *entry) {
    return (uint32_t)(entry->order.high >> MERIT_BITS);
}

static SortKey without_place(SortKey order) {
    return (SortKey){order.high & (((uint64_t)1 << MERIT_BITS) - 1), order.low};
}

// Turns the notes of one place's entries from spots into ranks within the place.
static void rank_place(SortEntry *entries, size_t count, uint8_t *twins) {
    uint32_t firsts[TIERS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        twins[entries[i].note] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t tier = twins[entries[i].note];
        twins[entries[i].note] = (uint8_t)MIN(tier + 1, TIERS - 1);
        entries[i].note = tier;
        firsts[tier + 1]++;
    }
    for (uint32_t tier = 1; tier < TIERS; tier++) {
        firsts[tier] += firsts[tier - 1];
    }
    const uint64_t spots = firsts[1];
    for (size_t i = 0; i < count; i++) {
        const uint32_t rank = firsts[entries[i].note]++;
        const uint64_t drawn = 1 + ((entries[i].order.low & UINT16_MAX) * spots * RANKS_A_WILD_CARD >> 16);
        entries[i].note = rank < spots ? (uint32_t)MIN(rank, drawn) : rank;
    }
}

// Leaves the leaders of the worker's places in its spare entries.
static bool rank_places(void *context, Worker *worker) {
    Beam *beam = ((const Spread *)context)->beam;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    const BeamNode *nodes = children_nodes(beam);
    const size_t count = beam_worker->count = beam_pick(beam, children_tags(beam), worker, NULL);
    if (!beam_scratch(beam, worker, sizeof(PlaceRanking) + 2 * count * sizeof(SortEntry))) {
        return false;
    }
    PlaceRanking *ranking = beam_worker->scratch.bytes;
    SortEntry *entries = ranking->entries;
    SortEntry *spare = entries + count;
    uint32_t *picked = (uint32_t *)spare;
    beam_pick(beam, children_tags(beam), worker, picked);
    for (size_t i = 0; i < count; i++) {
        const BeamNode *node = &nodes[picked[i]];
        entries[i] = (SortEntry){node_order(node, node->place), picked[i], node->spot};
    }
    entries_sort(entries, spare, count);
    ranking->places = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && place_of(&entries[end]) == place_of(&entries[first])) {
            end++;
        }
        rank_place(entries + first, end - first, ranking->twins);
        spare[ranking->places++] = (SortEntry){.order = without_place(entries[first].order)};
    }
    return true;
}

// Places whose best states tie share a rank.
static size_t places_before(const Spread *spread, SortKey leader) {
    size_t low = 0;
    for (size_t high = spread->places; low < high;) {
        const size_t middle = (low + high) / 2;
        if (spread->leaders[middle].order.high < leader.high) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool give_priorities(void *context, Worker *worker) {
    const Spread *spread = context;
    const BeamWorker *beam_worker = &spread->beam->workers[worker->number];
    const SortEntry *entries = ((const PlaceRanking *)beam_worker->scratch.bytes)->entries;
    BeamNode *nodes = children_nodes(spread->beam);
    uint8_t *tags = children_tags(spread->beam);
    uint64_t factor = 0;
    for (size_t i = 0; i < beam_worker->count; i++) {
        if (entries[i].note == 0) {
            factor = 1 + places_before(spread, without_place(entries[i].order));
        }
        BeamNode *node = &nodes[entries[i].index];
        node->priority = (uint32_t)MIN((entries[i].note + 1) * factor, PRIORITY_LIMIT);
        tags[entries[i].index] = tag_of(node->key);
    }
    return true;
}

static bool gather_leaders(Spread *spread, Buffer *leaders, Error *error) {
    const Beam *beam = spread->beam;
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        const PlaceRanking *ranking = beam_worker->scratch.bytes;
        buffer_append(leaders, ranking->entries + beam_worker->count, ranking->places * sizeof(SortEntry));
    }
    if (!cluster_gather(beam->cluster, leaders, error)) {
        return false;
    }
    spread->places = leaders->size / sizeof(SortEntry);
    if (!buffer_extend(leaders, leaders->size)) {
        return buffer_ok(leaders, error);
    }
    SortEntry *entries = (SortEntry *)leaders->data;
    entries_sort(entries, entries + spread->places, spread->places);
    spread->leaders = entries;
    return true;
}

bool beam_spread(Beam *beam, Error *error) {
    Speeds *speeds = &beam->pass.speeds;
    speeds_fade(speeds);
    speeds_add(speeds, &beam->counts.speeds);
    Spread spread = {.beam = beam, .shifts = {speeds_place_shift(speeds, 0), speeds_place_shift(speeds, 1)}};
    Buffer leaders = {0};
    const size_t work = beam->children.count;
    const bool done =
        beam_run(beam, find_places, &spread, work, error) && exchange_children(beam, BY_PLACE, error) &&
        beam_run(beam, rank_places, &spread, work, error) && gather_leaders(&spread, &leaders, error) &&
        beam_run(beam, give_priorities, &spread, work, error);
    buffer_free(&leaders);
    return done;
}
