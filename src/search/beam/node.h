// All that the search knows about a state, besides its bytes: one cache line.
#pragma once

#include "search/evaluator.h"

enum { WAIT_BITS = 14, TIE_HASH_BITS = 48, MERIT_BITS = STAGE_BITS + 32, PRIORITY_BITS = 64 - MERIT_BITS };

typedef struct {
    uint64_t key;
    // Settles every tie, lowest first: how often the input has changed, then a hash of the whole route. It
    // owes nothing to the order in which states are made.
    uint64_t tie;
    uint64_t trail; // with `anchor`, the route: see history.h
    uint64_t carried;
    int32_t score;
    uint32_t anchor;
    int32_t x;
    int32_t y;
    uint32_t job; // with `rank`, where its bytes were made
    union {
        uint32_t zone;     // until the beam is spread
        uint32_t place;    // while it is
        uint32_t priority; // from then on: lowest first, and ahead of merit
    };
    uint16_t spot; // a hash of position, speed and pose
    uint16_t rank;
    uint16_t stage;
    uint16_t wait : WAIT_BITS; // frames for which it has been a repeat that may only be waiting
    uint16_t still : 1;        // it has its parent's key, though another input would have changed that
    uint16_t on_reference : 1; // it follows the reference, and is never dropped
} BeamNode;

_Static_assert(sizeof(BeamNode) == 64, "a node is a cache line");

static inline uint64_t node_place_hash(const BeamNode *node) {
    return node->place * 0x9E3779B97F4A7C15U;
}

// Higher is better.
static inline uint64_t node_merit(const BeamNode *node) {
    return (uint64_t)node->stage << 32 | ((uint32_t)node->score ^ 0x80000000U);
}

// What nodes are sorted by, lowest first.
typedef struct {
    uint64_t high;
    uint64_t low;
} SortKey;

static inline bool order_before(SortKey a, SortKey b) {
    __extension__ typedef unsigned __int128 Wide; // compared without a branch
    return ((Wide)a.high << 64 | a.low) < ((Wide)b.high << 64 | b.low);
}

// By `group`, which has PRIORITY_BITS bits, then best first.
static inline SortKey node_order(const BeamNode *node, uint32_t group) {
    return (SortKey){(uint64_t)group << MERIT_BITS | (node_merit(node) ^ (((uint64_t)1 << MERIT_BITS) - 1)),
                     node->tie};
}

static inline bool node_beats(const BeamNode *a, const BeamNode *b) {
    return order_before(node_order(a, 0), node_order(b, 0));
}
