// The inputs that led to each state.
//
// A node carries its latest inputs with it, as a trail of small codes. Each time the trails are full they are
// tied off as links, each pointing at the link before it, and the node keeps that link as its anchor. So the
// history is written only every `span` frames, and is small enough for every rank to hold all of it.
#pragma once

#include "base/error.h"
#include "search/beam/node.h"

enum { NO_ANCHOR = 0 };

typedef struct {
    uint64_t trail;
    uint32_t anchor; // the number of an earlier link, from 1
    uint32_t moved;  // 0, except while the history is trimmed
} Link;

typedef struct {
    uint32_t bits; // of a code
    uint32_t span; // codes in a trail
    Link *links;
    uint32_t count;
    uint32_t trimmed_count; // after the last trim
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

bool history_add(History *history, const Link *links, size_t count, Error *error);
// Now and then, drops the links that none of the last `living` leads back to. Those stay the last, in the
// same order.
bool history_trim(History *history, uint32_t living, Error *error);

// The most that it will hold before it is next trimmed.
uint64_t history_bytes(const History *history);

// Fills the `depth` codes that lead to a node.
void history_codes(const History *history, const Node *node, uint32_t depth, uint16_t *codes);
