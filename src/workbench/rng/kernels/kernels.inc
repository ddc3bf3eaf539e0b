// The kernel, written once and compiled for each instruction set. Columns are worked in whole vectors,
// so the lanes past the last survivor hold stale but harmless states.
#include "workbench/rng/kernels/kernels.h"
#include "workbench/rng/kernels/byte_table.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { FAST_OUTPUT_BITS = 16, FAST_RANGE_BITS = 14 };

static inline VectorWords *column(const RngBatch *batch, Term term) {
    const bool input = batch->plan->nodes[term].kind == NODE_INPUT;
    return (VectorWords *)(input ? batch->states : batch->columns + (size_t)term * batch->block);
}

// A jump, in values that stay in registers.
typedef struct {
    const RngJump *jump;
    uint32_t multiplier, constant, mask;
    uint32_t bits; // 0 for an LCG
} JumpRule;

static inline JumpRule stepper_of(const Generator *generator, const RngJump *jump) {
    return (JumpRule){jump, (uint32_t)jump->columns[0], (uint32_t)jump->constant,
                     (uint32_t)bits_mask(generator->bits),
                     generator->kind == GENERATOR_LCG ? 0 : generator->bits};
}

ALWAYS_INLINE VectorWords advance(JumpRule stepper, VectorWords state) {
    if (stepper.bits == 0) {
        return (state * stepper.multiplier + stepper.constant) & stepper.mask;
    }
    VectorWords result = stepper.constant + (VectorWords){0};
    for (uint32_t bit = 0; bit < stepper.bits; bit++, state >>= 1) {
        result ^= -(state & 1) & (uint32_t)stepper.jump->columns[bit];
    }
    return result;
}

typedef enum { BY_MASK, BY_FRACTION, BY_LANE } DrawReduction;

typedef struct {
    const Generator *generator;
    DrawReduction way;
    uint32_t shift, mask, range, reciprocal;
} DrawRule;

static inline DrawRule draw_rule_of(const Generator *generator, uint32_t max) {
    DrawRule rule = {generator, BY_LANE, generator->output_shift, (uint32_t)bits_mask(generator->output_bits),
                     max + 1,   0};
    if (!generator->scaled && is_power_of_two(rule.range)) {
        rule.way = BY_MASK;
        rule.mask &= max;
    } else if (generator->output_bits <= FAST_OUTPUT_BITS && max >> FAST_RANGE_BITS == 0) {
        rule.way = BY_FRACTION;
        rule.reciprocal =
            generator->scaled ? 1U << (32 - generator->output_bits) : UINT32_MAX / rule.range + 1;
    }
    return rule;
}

// The fraction of output / range, times range, is the remainder (Lemire, Kaser and Kurz). Its top 18 bits,
// rounded up, are enough here, which keeps the product in 32 bits. A scaled output is that fraction already.
ALWAYS_INLINE VectorWords value_of(DrawRule rule, VectorWords state) {
    VectorWords output = state >> rule.shift & rule.mask;
    if (rule.way == BY_FRACTION) {
        const VectorWords fraction =
            (output * rule.reciprocal + ((1U << FAST_RANGE_BITS) - 1)) >> FAST_RANGE_BITS;
        return fraction * rule.range >> (32 - FAST_RANGE_BITS);
    }
    for (int lane = 0; rule.way == BY_LANE && lane < VECTOR_WORDS; lane++) {
        output[lane] = generator_value(rule.generator, state[lane], rule.range - 1);
    }
    return output;
}

static void run_advance(JumpRule stepper, VectorWords *out, const VectorWords *state, size_t vectors) {
    for (size_t i = 0; i < vectors; i++) {
        out[i] = advance(stepper, state[i]);
    }
}

ALWAYS_INLINE void run_value(DrawRule rule, DrawReduction way, VectorWords *out, const VectorWords *state, size_t vectors) {
    const bool chosen = rule.way == way;
    rule.way = way; // a constant, which takes the tests out of the loop
    for (size_t i = 0; chosen && i < vectors; i++) {
        out[i] = value_of(rule, state[i]);
    }
}

static void run_values(DrawRule rule, VectorWords *out, const VectorWords *state, size_t vectors) {
    run_value(rule, BY_MASK, out, state, vectors);
    run_value(rule, BY_FRACTION, out, state, vectors);
    run_value(rule, BY_LANE, out, state, vectors);
}

static void run_binary(ExprOperator op, int32_t *restrict out, const int32_t *a, const int32_t *b,
                       size_t vectors) {
#define RUN_OPERATOR(name)                                                                                   \
    case name:                                                                                               \
        for (size_t i = 0; i < vectors * VECTOR_WORDS; i++) {                                                       \
            out[i] = expr_apply(name, a[i], b[i]);                                                           \
        }                                                                                                    \
        break;
    switch (op) { EXPR_OPERATORS(RUN_OPERATOR) }
}

static void run_if(VectorWords *out, const VectorWords *test, const VectorWords *then, const VectorWords *otherwise, size_t vectors) {
    for (size_t i = 0; i < vectors; i++) {
        out[i] = vector_select((VectorWords)(test[i] == 0), otherwise[i], then[i]);
    }
}

// Fills `table` if the pick is among a few small constants, and its index is always in range.
static bool pick_table(const RngPlan *plan, const RngNode *node, uint8_t *table) {
    const RngNode *index = &plan->nodes[node->a];
    bool small = node->number <= POOL_ENTRIES_LIMIT && index->low >= 0 && (uint64_t)index->high < node->number;
    for (size_t i = 0; small && i < node->number; i++) {
        const RngNode *item = &plan->nodes[plan->items[node->first + i]];
        small = item->kind == NODE_CONSTANT && item->number <= UINT8_MAX;
        table[i] = (uint8_t)item->number;
    }
    return small;
}

static void run_pick(const RngBatch *batch, const RngNode *node, VectorWords *out, size_t vectors) {
    const VectorWords *index = column(batch, node->a);
    const Term *items = batch->plan->items + node->first;
    uint8_t table[POOL_ENTRIES_LIMIT] = {0};
    if (pick_table(batch->plan, node, table)) {
        const ByteTable bytes = byte_table_of(table);
        for (size_t i = 0; i < vectors; i++) {
            out[i] = byte_table_look_up(&bytes, POOL_ENTRIES_LIMIT, index[i]);
        }
        return;
    }
    for (size_t i = 0; i < vectors; i++) {
        for (int lane = 0; lane < VECTOR_WORDS; lane++) {
            out[i][lane] = index[i][lane] < node->number ? column(batch, items[index[i][lane]])[i][lane] : 0;
        }
    }
}

// Every lane steps on until the last is done, so that the next step never waits for this one's entry.
ALWAYS_INLINE bool deal_lanes(const RngBatch *batch, Term term, size_t vectors, JumpRule stepper, DrawRule rule,
                              uint32_t entry_count) {
    const RngNode *node = &batch->plan->nodes[term];
    const ByteTable value_ids = byte_table_of(batch->plan->graph->pools[node->number].value_ids);
    const VectorWords *const from[] = {column(batch, node->a), column(batch, node->b), column(batch, node->c)};
    VectorWords *const to[] = {column(batch, term), column(batch, term + 1), column(batch, term + 2)};
    for (size_t i = 0; i < vectors; i++) {
        VectorWords state = from[0][i];
        VectorWords seen = from[1][i];
        VectorSignedWords left = (VectorSignedWords)from[2][i];
        VectorWords last = state;
        VectorWords draws = {0};
        uint32_t round = 0;
        for (VectorWords going = ~draws; vector_any_word(going); going = (VectorWords)(left > 0)) {
            if (round++ == DEAL_DRAWS_LIMIT) {
                return false;
            }
            state = advance(stepper, state);
            const VectorWords value_bit = 1U << byte_table_look_up(&value_ids, entry_count, value_of(rule, state));
            last = vector_select(going, state, last);
            draws -= going;
            left += (seen & value_bit) == 0;
            seen |= value_bit;
        }
        to[0][i] = value_of(rule, last);
        to[1][i] = last;
        to[2][i] = draws;
    }
    return true;
}

// The commonest generator, a 32-bit LCG that draws from its top bits, gets a loop with no tests or masks in
// it.
static __attribute__((noinline)) bool run_deal(const RngBatch *batch, Term term, size_t vectors) {
    enum { FEW_ENTRIES = 48 };
    const Generator *generator = &batch->plan->graph->generator;
    const uint32_t max = batch->plan->graph->pools[batch->plan->nodes[term].number].max;
    const JumpRule stepper = stepper_of(generator, &generator->step);
    const DrawRule rule = draw_rule_of(generator, max);
    if (stepper.bits == 0 && rule.way == BY_FRACTION && rule.shift + generator->output_bits == 32 &&
        max < FEW_ENTRIES) {
        return deal_lanes(
            batch, term, vectors, (JumpRule){NULL, stepper.multiplier, stepper.constant, UINT32_MAX, 0},
            (DrawRule){NULL, BY_FRACTION, rule.shift, UINT32_MAX, rule.range, rule.reciprocal},
            FEW_ENTRIES);
    }
    return deal_lanes(batch, term, vectors, stepper, rule, POOL_ENTRIES_LIMIT);
}

static bool run_node(const RngBatch *batch, Term term, size_t vectors) {
    const RngPlan *plan = batch->plan;
    const Generator *generator = &plan->graph->generator;
    const RngNode *node = &plan->nodes[term];
    VectorWords *out = column(batch, term);
    const VectorWords *a = column(batch, node->a);
    switch (node->kind) {
    case NODE_ADVANCE:
        run_advance(stepper_of(generator, &plan->jumps[node->first]), out, a, vectors);
        return true;
    case NODE_VALUE:
        run_values(draw_rule_of(generator, (uint32_t)node->number), out, a, vectors);
        return true;
    case NODE_BINARY:
        run_binary(node->op, (int32_t *)out, (const int32_t *)a, (const int32_t *)column(batch, node->b),
                   vectors);
        return true;
    case NODE_IF:
        run_if(out, a, column(batch, node->b), column(batch, node->c), vectors);
        return true;
    case NODE_PICK:
        run_pick(batch, node, out, vectors);
        return true;
    case NODE_DEAL:
        return run_deal(batch, term, vectors);
    default:
        return true;
    }
}

static uint32_t keep_survivors(uint32_t *states, const VectorWords *test, uint32_t count, VectorWords order) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count / VECTOR_WORDS; i++) {
        kept += vector_compress(states + kept, ((const VectorWords *)states)[i], (VectorWords)(test[i] != 0));
    }
    if (count % VECTOR_WORDS != 0) {
        const uint32_t i = count / VECTOR_WORDS;
        kept += vector_compress(states + kept, ((const VectorWords *)states)[i],
                           (VectorWords)((test[i] != 0) & (order < count % VECTOR_WORDS)));
    }
    return kept;
}

static int32_t run_batch(const RngBatch *batch, uint32_t first) {
    const RngPlan *plan = batch->plan;
    const uint32_t mask = (uint32_t)bits_mask(plan->graph->generator.bits);
    uint32_t *states = batch->states;
    uint32_t count = batch->block;
    VectorWords order = {0};
    for (uint32_t lane = 0; lane < VECTOR_WORDS; lane++) {
        order[lane] = lane;
    }
    VectorWords next = first + order;
    for (uint32_t i = 0; i < count / VECTOR_WORDS; i++, next += VECTOR_WORDS) {
        ((VectorWords *)states)[i] = next & mask;
    }
    for (const RngPlanStage *stage = plan->stages; count > 0 && stage < plan->stages + plan->stage_count; stage++) {
        for (size_t i = 0; i < stage->count; i++) {
            if (!run_node(batch, stage->terms[i], (count + VECTOR_WORDS - 1) / VECTOR_WORDS)) {
                return RNG_KERNEL_STUCK;
            }
        }
        count = keep_survivors(states, column(batch, stage->test), count, order);
    }
    return (int32_t)count;
}
