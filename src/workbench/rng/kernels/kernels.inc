// The sieve, written once and compiled for each instruction set. Columns are worked in whole vectors,
// so the lanes past the last survivor hold stale but harmless states.
#pragma once

#include "workbench/rng/sieve.h"
#include "workbench/rng/sieve_lanes.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { FAST_OUTPUT_BITS = 16, FAST_RANGE_BITS = 14 };

static inline Lanes *column(const Sieve *sieve, Term term) {
    const bool input = sieve->plan->nodes[term].kind == NODE_INPUT;
    return (Lanes *)(input ? sieve->states : sieve->columns + (size_t)term * sieve->block);
}

// A leap, in values that stay in registers.
typedef struct {
    const Leap *leap;
    uint32_t multiplier, constant, mask;
    uint32_t bits; // 0 for an LCG
} Stepper;

static inline Stepper stepper_of(const Generator *generator, const Leap *leap) {
    return (Stepper){leap, (uint32_t)leap->columns[0], (uint32_t)leap->constant,
                     (uint32_t)bits_mask(generator->bits),
                     generator->kind == GENERATOR_LCG ? 0 : generator->bits};
}

ALWAYS_INLINE Lanes advance(Stepper stepper, Lanes state) {
    if (stepper.bits == 0) {
        return (state * stepper.multiplier + stepper.constant) & stepper.mask;
    }
    Lanes result = stepper.constant + (Lanes){0};
    for (uint32_t bit = 0; bit < stepper.bits; bit++, state >>= 1) {
        result ^= -(state & 1) & (uint32_t)stepper.leap->columns[bit];
    }
    return result;
}

typedef enum { BY_MASK, BY_FRACTION, BY_LANE } Reduction;

typedef struct {
    const Generator *generator;
    Reduction way;
    uint32_t shift, mask, range, reciprocal;
} Drawer;

static inline Drawer drawer_of(const Generator *generator, uint32_t max) {
    Drawer drawer = {generator, BY_LANE, generator->output_shift, (uint32_t)bits_mask(generator->output_bits),
                     max + 1,   0};
    if (!generator->scaled && is_power_of_two(drawer.range)) {
        drawer.way = BY_MASK;
        drawer.mask &= max;
    } else if (generator->output_bits <= FAST_OUTPUT_BITS && max >> FAST_RANGE_BITS == 0) {
        drawer.way = BY_FRACTION;
        drawer.reciprocal =
            generator->scaled ? 1U << (32 - generator->output_bits) : UINT32_MAX / drawer.range + 1;
    }
    return drawer;
}

// The fraction of output / range, times range, is the remainder (Lemire, Kaser and Kurz). Its top 18 bits,
// rounded up, are enough here, which keeps the product in 32 bits. A scaled output is that fraction already.
ALWAYS_INLINE Lanes value_of(Drawer drawer, Lanes state) {
    Lanes output = state >> drawer.shift & drawer.mask;
    if (drawer.way == BY_FRACTION) {
        const Lanes fraction =
            (output * drawer.reciprocal + ((1U << FAST_RANGE_BITS) - 1)) >> FAST_RANGE_BITS;
        return fraction * drawer.range >> (32 - FAST_RANGE_BITS);
    }
    for (int lane = 0; drawer.way == BY_LANE && lane < LANES; lane++) {
        output[lane] = generator_value(drawer.generator, state[lane], drawer.range - 1);
    }
    return output;
}

static void run_advance(Stepper stepper, Lanes *out, const Lanes *state, size_t vectors) {
    for (size_t i = 0; i < vectors; i++) {
        out[i] = advance(stepper, state[i]);
    }
}

ALWAYS_INLINE void run_value(Drawer drawer, Reduction way, Lanes *out, const Lanes *state, size_t vectors) {
    const bool chosen = drawer.way == way;
    drawer.way = way; // a constant, which takes the tests out of the loop
    for (size_t i = 0; chosen && i < vectors; i++) {
        out[i] = value_of(drawer, state[i]);
    }
}

static void run_values(Drawer drawer, Lanes *out, const Lanes *state, size_t vectors) {
    run_value(drawer, BY_MASK, out, state, vectors);
    run_value(drawer, BY_FRACTION, out, state, vectors);
    run_value(drawer, BY_LANE, out, state, vectors);
}

static void run_binary(ExprOperator op, int32_t *restrict out, const int32_t *a, const int32_t *b,
                       size_t vectors) {
#define RUN_OPERATOR(name)                                                                                   \
    case name:                                                                                               \
        for (size_t i = 0; i < vectors * LANES; i++) {                                                       \
            out[i] = expr_apply(name, a[i], b[i]);                                                           \
        }                                                                                                    \
        break;
    switch (op) { EXPR_OPERATORS(RUN_OPERATOR) }
}

static void run_if(Lanes *out, const Lanes *test, const Lanes *then, const Lanes *otherwise, size_t vectors) {
    for (size_t i = 0; i < vectors; i++) {
        out[i] = lanes_choose((Lanes)(test[i] == 0), otherwise[i], then[i]);
    }
}

// Fills `table` if the pick is among a few small constants, and its index is always in range.
static bool pick_table(const Plan *plan, const Node *node, uint8_t *table) {
    const Node *index = &plan->nodes[node->a];
    bool small = node->number <= DECK_CARDS_LIMIT && index->low >= 0 && (uint64_t)index->high < node->number;
    for (size_t i = 0; small && i < node->number; i++) {
        const Node *item = &plan->nodes[plan->items[node->first + i]];
        small = item->kind == NODE_CONSTANT && item->number <= UINT8_MAX;
        table[i] = (uint8_t)item->number;
    }
    return small;
}

static void run_pick(const Sieve *sieve, const Node *node, Lanes *out, size_t vectors) {
    const Lanes *index = column(sieve, node->a);
    const Term *items = sieve->plan->items + node->first;
    uint8_t table[DECK_CARDS_LIMIT] = {0};
    if (pick_table(sieve->plan, node, table)) {
        const LaneTable bytes = lane_table(table);
        for (size_t i = 0; i < vectors; i++) {
            out[i] = lanes_look_up(&bytes, DECK_CARDS_LIMIT, index[i]);
        }
        return;
    }
    for (size_t i = 0; i < vectors; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            out[i][lane] = index[i][lane] < node->number ? column(sieve, items[index[i][lane]])[i][lane] : 0;
        }
    }
}

// Every lane steps on until the last is done, so that the next step never waits for this one's card.
ALWAYS_INLINE bool deal_lanes(const Sieve *sieve, Term term, size_t vectors, Stepper stepper, Drawer drawer,
                              uint32_t cards) {
    const Node *node = &sieve->plan->nodes[term];
    const LaneTable faces = lane_table(sieve->plan->graph->decks[node->number].faces);
    const Lanes *const from[] = {column(sieve, node->a), column(sieve, node->b), column(sieve, node->c)};
    Lanes *const to[] = {column(sieve, term), column(sieve, term + 1), column(sieve, term + 2)};
    for (size_t i = 0; i < vectors; i++) {
        Lanes state = from[0][i];
        Lanes seen = from[1][i];
        SignedLanes left = (SignedLanes)from[2][i];
        Lanes last = state;
        Lanes draws = {0};
        uint32_t round = 0;
        for (Lanes going = ~draws; lanes_any(going); going = (Lanes)(left > 0)) {
            if (round++ == DEAL_DRAWS_LIMIT) {
                return false;
            }
            state = advance(stepper, state);
            const Lanes face = 1U << lanes_look_up(&faces, cards, value_of(drawer, state));
            last = lanes_choose(going, state, last);
            draws -= going;
            left += (seen & face) == 0;
            seen |= face;
        }
        to[0][i] = value_of(drawer, last);
        to[1][i] = last;
        to[2][i] = draws;
    }
    return true;
}

// The commonest generator, a 32-bit LCG that draws from its top bits, gets a loop with no tests or masks in
// it.
static __attribute__((noinline)) bool run_deal(const Sieve *sieve, Term term, size_t vectors) {
    enum { FEW_CARDS = 48 };
    const Generator *generator = &sieve->plan->graph->generator;
    const uint32_t max = sieve->plan->graph->decks[sieve->plan->nodes[term].number].max;
    const Stepper stepper = stepper_of(generator, &generator->step);
    const Drawer drawer = drawer_of(generator, max);
    if (stepper.bits == 0 && drawer.way == BY_FRACTION && drawer.shift + generator->output_bits == 32 &&
        max < FEW_CARDS) {
        return deal_lanes(
            sieve, term, vectors, (Stepper){NULL, stepper.multiplier, stepper.constant, UINT32_MAX, 0},
            (Drawer){NULL, BY_FRACTION, drawer.shift, UINT32_MAX, drawer.range, drawer.reciprocal},
            FEW_CARDS);
    }
    return deal_lanes(sieve, term, vectors, stepper, drawer, DECK_CARDS_LIMIT);
}

static bool run_node(const Sieve *sieve, Term term, size_t vectors) {
    const Plan *plan = sieve->plan;
    const Generator *generator = &plan->graph->generator;
    const Node *node = &plan->nodes[term];
    Lanes *out = column(sieve, term);
    const Lanes *a = column(sieve, node->a);
    switch (node->kind) {
    case NODE_ADVANCE:
        run_advance(stepper_of(generator, &plan->leaps[node->first]), out, a, vectors);
        return true;
    case NODE_VALUE:
        run_values(drawer_of(generator, (uint32_t)node->number), out, a, vectors);
        return true;
    case NODE_BINARY:
        run_binary(node->op, (int32_t *)out, (const int32_t *)a, (const int32_t *)column(sieve, node->b),
                   vectors);
        return true;
    case NODE_IF:
        run_if(out, a, column(sieve, node->b), column(sieve, node->c), vectors);
        return true;
    case NODE_PICK:
        run_pick(sieve, node, out, vectors);
        return true;
    case NODE_DEAL:
        return run_deal(sieve, term, vectors);
    default:
        return true;
    }
}

static uint32_t keep_survivors(uint32_t *states, const Lanes *test, uint32_t count, Lanes order) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count / LANES; i++) {
        kept += lanes_keep(states + kept, ((const Lanes *)states)[i], (Lanes)(test[i] != 0));
    }
    if (count % LANES != 0) {
        const uint32_t i = count / LANES;
        kept += lanes_keep(states + kept, ((const Lanes *)states)[i],
                           (Lanes)((test[i] != 0) & (order < count % LANES)));
    }
    return kept;
}

static int32_t sieve_block(const Sieve *sieve, uint32_t first) {
    const Plan *plan = sieve->plan;
    const uint32_t mask = (uint32_t)bits_mask(plan->graph->generator.bits);
    uint32_t *states = sieve->states;
    uint32_t count = sieve->block;
    Lanes order = {0};
    for (uint32_t lane = 0; lane < LANES; lane++) {
        order[lane] = lane;
    }
    Lanes next = first + order;
    for (uint32_t i = 0; i < count / LANES; i++, next += LANES) {
        ((Lanes *)states)[i] = next & mask;
    }
    for (const Stage *stage = plan->stages; count > 0 && stage < plan->stages + plan->stage_count; stage++) {
        for (size_t i = 0; i < stage->count; i++) {
            if (!run_node(sieve, stage->terms[i], (count + LANES - 1) / LANES)) {
                return SIEVE_STUCK;
            }
        }
        count = keep_survivors(states, column(sieve, stage->test), count, order);
    }
    return (int32_t)count;
}
