// The inputs that led to each state.
//
// A node carries its latest inputs with it, as a trail of small codes. When the trails are full, each is
// stored as a link that points at the link before it, and the node keeps the new link as its anchor. These
// young links stay on the rank that made them. When the trails are next full, most young links have no
// descendant left. The few that have become old links, which every rank holds.
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "search/beam/node.h"
#include "search/cluster.h"

enum { NO_ANCHOR = 0 };

typedef struct {
    uint64_t trail;
    uint32_t anchor; // the number of an earlier link, from 1: the old ones, then the young by rank
    uint32_t moved;  // 0, except while the history is trimmed
} HistoryLink;

typedef struct {
    uint32_t bits;      // of a code
    uint32_t span;      // codes in a trail
    HistoryLink *links; // the old ones, then this rank's young ones
    uint32_t old;
    uint32_t trimmed;   // the old ones after the last trim
    uint32_t young;     // on all ranks
    uint32_t own_first; // which of those this rank holds
    uint32_t own_end;
} History;

// For codes from 0 to `highest_code`.
void history_start(History *history, uint32_t highest_code);
void history_free(History *history);

static inline uint64_t history_extend(const History *history, uint64_t trail, uint32_t code) {
    return trail << history->bits | code;
}

static inline uint32_t history_last_code(const History *history, uint64_t trail) {
    return (uint32_t)trail & ((1U << history->bits) - 1);
}

// The tie of a node's child.
static inline uint64_t history_next_tie(const History *history, const BeamNode *parent, uint32_t code) {
    const uint64_t changes = parent->tie >> TIE_HASH_BITS;
    const bool changed = (code != history_last_code(history, parent->trail)) & (changes < UINT16_MAX);
    return (changes + changed) << TIE_HASH_BITS | random_mix(parent->tie + code + 1) >> (64 - TIE_HASH_BITS);
}

// It must be one of this rank's.
static inline const HistoryLink *history_young_link(const History *history, uint32_t index) {
    return &history->links[history->old + (index - history->own_first)];
}

// For all ranks to call with their nodes, whose trails are full.
bool history_add_links(History *history, Cluster *cluster, BeamNode *nodes, uint32_t count, Error *error);
// Given all `count` links in `links`, finds the young ones and keeps this rank's share of them.
bool history_divide(History *history, const Cluster *cluster, uint32_t count, Error *error);

// The most that the old links will take before they are next trimmed.
uint64_t history_bytes(const History *history);

// Fills the `depth` codes that lead to a node. All ranks must ask for the same one.
void history_codes(const History *history, Cluster *cluster, const BeamNode *node, uint32_t depth,
                   uint16_t *codes);
