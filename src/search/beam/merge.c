// Drops the children that are repeats. Each worker has the keys of some parts of the seen-set to itself.
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"

enum { AHEAD = 24 }; // how far ahead memory is asked for

// Of two waits that look alike, the longer is nearer its end.
static bool prevails(const BeamNode *a, const BeamNode *b) {
    const SortKey left = {node_merit(b) << WAIT_BITS | b->wait, a->tie};
    const SortKey right = {node_merit(a) << WAIT_BITS | a->wait, b->tie};
    return order_before(left, right);
}

static size_t home_slot(uint64_t key, size_t slots) {
    return (uint32_t)key * slots >> 32;
}

// Leaves the best child of each key at the front of `picked`, and returns how many there are. An entry of the
// table is 1 + a place in `picked`. Its other bits are those of the key, which saves looking at most other
// nodes.
static size_t keep_best(const BeamNode *nodes, uint32_t *picked, size_t count, uint32_t *table,
                        size_t slots) {
    const uint32_t place_bits = UINT32_MAX >> __builtin_clz((uint32_t)count | 1);
    size_t kept = 0;
    memset(table, 0, slots * sizeof *table);
    for (size_t i = 0; i < count; i++) {
        if (i + 3 * AHEAD < count) {
            const uint32_t twin = table[home_slot(nodes[picked[i + AHEAD]].key, slots)] & place_bits;
            __builtin_prefetch(&nodes[picked[i + 3 * AHEAD]]);
            __builtin_prefetch(&table[home_slot(nodes[picked[i + 2 * AHEAD]].key, slots)]);
            __builtin_prefetch(&nodes[picked[twin - (twin != 0)]]);
        }
        const BeamNode *node = &nodes[picked[i]];
        const uint32_t sign = (uint32_t)(node->key >> 26) & ~place_bits;
        size_t slot = home_slot(node->key, slots);
        while (table[slot] != 0 && ((table[slot] & ~place_bits) != sign ||
                                    nodes[picked[(table[slot] & place_bits) - 1]].key != node->key)) {
            slot = slot + 1 < slots ? slot + 1 : 0;
        }
        if (table[slot] == 0) {
            picked[kept++] = picked[i];
            table[slot] = sign | (uint32_t)kept;
        } else {
            uint32_t *holder = &picked[(table[slot] & place_bits) - 1];
            const uint32_t rivals[] = {*holder, picked[i]};
            *holder = rivals[prevails(node, &nodes[*holder])];
        }
    }
    return kept;
}

static uint8_t tag_after_seen(const Beam *beam, BeamNode *node) {
    if (node->on_reference || !seen_has(&beam->seen, node->key)) {
        if (node->wait > 0) {
            node->wait = 0;
        }
        return tag_of(node->key);
    }
    if (node->wait == 0 || node->wait > WAIT_LIMIT) {
        return TAG_DEAD;
    }
    return node->still ? TAG_SPARE : tag_of(node->key);
}

// The new tags go to the worker's scratch space for now: other workers are still reading the old ones.
static bool merge(void *context, Worker *worker) {
    const Beam *beam = context;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    BeamNode *nodes = children_nodes(beam);
    const size_t count = beam_pick(beam, children_tags(beam), worker, NULL);
    const size_t slots = 3 * count + 1;
    if (!beam_scratch(beam, worker, (count + slots) * sizeof(uint32_t))) {
        return false;
    }
    uint32_t *picked = beam_worker->scratch.bytes;
    beam_pick(beam, children_tags(beam), worker, picked);
    const size_t kept = keep_best(nodes, picked, count, picked + count, slots);
    uint8_t *tags = (uint8_t *)(picked + kept);
    for (size_t i = 0; i < kept; i++) {
        if (i + 2 * AHEAD < kept) {
            __builtin_prefetch(&nodes[picked[i + 2 * AHEAD]]);
            seen_prefetch(&beam->seen, nodes[picked[i + AHEAD]].key);
        }
        tags[i] = tag_after_seen(beam, &nodes[picked[i]]);
    }
    beam_worker->count = kept;
    return true;
}

static size_t apply_tags(const Beam *beam) {
    uint8_t *tags = children_tags(beam);
    size_t living = 0;
    memset(tags, TAG_DEAD, beam->children.count);
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        const uint32_t *picked = beam_worker->scratch.bytes;
        const size_t count = beam_worker->count;
        const uint8_t *verdicts = (const uint8_t *)(picked + count);
        for (size_t i = 0; i < count; i++) {
            tags[picked[i]] = verdicts[i];
            living += tag_lives(verdicts[i]);
        }
    }
    return living;
}

// When nothing else is left, the game may be waiting in a way that the key does not show.
static size_t revive_spares(const Beam *beam) {
    uint8_t *tags = children_tags(beam);
    size_t living = 0;
    for (size_t i = 0; i < beam->children.count; i++) {
        if (tags[i] == TAG_SPARE) {
            tags[i] = tag_of(children_nodes(beam)[i].key);
            living++;
        }
    }
    return living;
}

bool beam_merge(Beam *beam, Error *error) {
    Children *children = &beam->children;
    if (!beam_run(beam, merge, beam, children->count, error)) {
        return false;
    }
    children->living = cluster_sum(beam->cluster, apply_tags(beam));
    if (children->living == 0) {
        children->living = cluster_sum(beam->cluster, revive_spares(beam));
    }
    return true;
}

static bool remember(void *context, Worker *worker) {
    Beam *beam = context;
    const BeamNode *nodes = children_nodes(beam);
    const size_t count = beam_pick(beam, children_tags(beam), worker, NULL);
    if (!beam_scratch(beam, worker, count * sizeof(uint32_t))) {
        return false;
    }
    uint32_t *picked = beam->workers[worker->number].scratch.bytes;
    beam_pick(beam, children_tags(beam), worker, picked);
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * AHEAD < count) {
            __builtin_prefetch(&nodes[picked[i + 2 * AHEAD]]);
            seen_prefetch(&beam->seen, nodes[picked[i + AHEAD]].key);
        }
        if (!seen_add(&beam->seen, nodes[picked[i]].key, &worker->error)) {
            return false;
        }
    }
    return true;
}

bool beam_remember(Beam *beam, Error *error) {
    // Forgetting costs work but no route: a state that comes back is only searched again.
    if (beam->seen_total + beam->children.living > budget_seen_keys(beam)) {
        seen_clear(&beam->seen);
    }
    if (!beam_run(beam, remember, beam, beam->children.count, error)) {
        return false;
    }
    beam->seen_total = cluster_sum(beam->cluster, seen_count(&beam->seen));
    return true;
}
