// Walks the tree once for a whole batch. A result that is the same in every lane stays one number: constants,
// loop indexes and rows that no lane has written. So most of a loop over a level's map costs no vector work,
// and one lane never touches a vector at all.
#include <string.h>

#include "base/memory.h"
#include "expr/kernels/kernels.h"

typedef struct {
    const Expr *expr;
    const ExprContext *context;
    const ExprKernels *kernels;
    uint32_t count;
    uint32_t only_lane; // if count is 1
    bool at_start;
    int32_t indexes[EXPR_LOOP_DEPTH_LIMIT];
} Run;

// If it varies, it is in the ExprLanes that the caller passed.
typedef struct {
    int32_t all;
    bool varies;
} Result;

static const Result varying = {.varies = true};

static Result same(int32_t all) {
    return (Result){.all = all};
}

static Result evaluate_node(Run *run, const ExprNode *node, ExprLanes *out);

static inline Result evaluate(Run *run, uint32_t index, ExprLanes *out) {
    const ExprNode *node = &run->expr->nodes[index];
    return node->kind == EXPR_CONSTANT ? same(node->number) : evaluate_node(run, node, out);
}

static void broadcast(const Run *run, Result result, ExprLanes *lanes) {
    if (!result.varies) {
        run->kernels->broadcast(lanes, result.all, run->count);
    }
}

static LaneSet truth(const Run *run, Result result, const ExprLanes *lanes) {
    return result.varies ? run->kernels->truth(lanes, run->count) : result.all ? lanes_first(run->count) : 0;
}

static inline Result combine(const Run *run, ExprOperator op, Result a, ExprLanes *out, Result b,
                             ExprLanes *other) {
    if (!a.varies && !b.varies) {
        return same(expr_apply(op, a.all, b.all));
    }
    broadcast(run, a, out);
    broadcast(run, b, other);
    run->kernels->apply(op, out, other, run->count);
    return varying;
}

// Keeps `kept` where the condition holds, and takes `other` elsewhere.
static Result blend(const Run *run, const ExprLanes *condition, Result kept, ExprLanes *out, Result other,
                    ExprLanes *others) {
    broadcast(run, kept, out);
    broadcast(run, other, others);
    run->kernels->replace(out, condition, others, run->count);
    return varying;
}

static const uint8_t *start_of(const Run *run, uint32_t lane) {
    const ExprContext *context = run->context;
    return !run->at_start ? NULL : context->lane_starts ? context->lane_starts[lane] : context->start;
}

static uint8_t read_byte(const Run *run, uint32_t lane, uint32_t address) {
    const ExprContext *context = run->context;
    if (context->machine) {
        const int32_t row = machine_row(context->machine, address);
        if (row == NO_ROW) {
            return machine_read(context->machine, lane, address);
        }
        const uint8_t *start = start_of(run, lane);
        return start ? start[row] : batch_row(&context->machine->batch, (uint32_t)row)[lane];
    }
    if (context->bytes) {
        return address < context->size ? context->bytes[address] : 0;
    }
    return context->read ? context->read(context->reader, address) : 0;
}

static Result load_byte(const Run *run, Result address, const ExprLanes *addresses, uint32_t offset,
                        ExprLanes *out) {
    const Machine *machine = run->context->machine;
    const uint32_t at = (uint32_t)address.all + offset;
    if (!address.varies && (!machine || run->count == 1)) {
        return same(read_byte(run, run->only_lane, at));
    }
    const int32_t row = address.varies ? NO_ROW : machine_row(machine, at);
    if (row != NO_ROW && !(run->at_start && run->context->lane_starts)) {
        const Batch *batch = &machine->batch;
        const uint8_t *start = start_of(run, 0);
        if (start || !batch->touched[row]) {
            return same((start ? start : batch->base)[row]);
        }
        run->kernels->widen(out, batch_row(batch, (uint32_t)row), run->count);
        return varying;
    }
    *out = (ExprLanes){0};
    for (uint32_t lane = 0; lane < run->count; lane++) {
        out->at[lane] = read_byte(run, lane, address.varies ? (uint32_t)addresses->at[lane] + offset : at);
    }
    return varying;
}

static Result evaluate_load(Run *run, const ExprNode *node, ExprLanes *out) {
    const ExprType type = node->type;
    const uint32_t last = type.size - 1U;
    ExprLanes addresses;
    ExprLanes other;
    const Result address = evaluate(run, node->a, &addresses);
    Result value = load_byte(run, address, &addresses, type.big_endian ? 0 : last, out);
    if (type.is_signed) {
        value = combine(run, EXPR_BIT_XOR, value, out, same(0x80), &other);
        value = combine(run, EXPR_SUBTRACT, value, out, same(0x80), &other);
    }
    for (uint32_t i = 1; i <= last; i++) {
        value = combine(run, EXPR_MULTIPLY, value, out, same(0x100), &other);
        const Result byte = load_byte(run, address, &addresses, type.big_endian ? i : last - i, &other);
        value = combine(run, EXPR_ADD, value, out, byte, &other);
    }
    return value;
}

static Result evaluate_binary(Run *run, const ExprNode *node, ExprLanes *out) {
    const Result a = evaluate(run, node->a, out);
    if (node->op == EXPR_AND || node->op == EXPR_OR) {
        const LaneSet holds = truth(run, a, out);
        const LaneSet undecided = node->op == EXPR_AND ? holds : lanes_first(run->count) & ~holds;
        if (undecided == 0) {
            return node->op == EXPR_AND ? same(0) : a;
        }
        if (undecided == lanes_first(run->count)) {
            return evaluate(run, node->b, out);
        }
    }
    ExprLanes other;
    const Result b = evaluate(run, node->b, &other);
    return combine(run, node->op, a, out, b, &other);
}

static Result evaluate_if(Run *run, const ExprNode *node, ExprLanes *out) {
    ExprLanes condition;
    const LaneSet holds = truth(run, evaluate(run, node->a, &condition), &condition);
    if (holds == 0 || holds == lanes_first(run->count)) {
        return evaluate(run, holds ? node->b : node->c, out);
    }
    ExprLanes other;
    const Result then = evaluate(run, node->b, out);
    return blend(run, &condition, then, out, evaluate(run, node->c, &other), &other);
}

// Where `limits` varies, also makes `condition` false in the lanes whose loop has ended.
static LaneSet loop_lanes(Run *run, const ExprNode *node, const ExprLanes *limits, ExprLanes *condition) {
    Result holds = evaluate(run, node->c, condition);
    if (limits) {
        ExprLanes going;
        broadcast(run, same(run->indexes[node->depth]), &going);
        run->kernels->apply(EXPR_LESS, &going, limits, run->count);
        holds = combine(run, EXPR_AND, holds, condition, varying, &going);
    }
    return truth(run, holds, condition);
}

static Result evaluate_loop(Run *run, const ExprNode *node, ExprLanes *out) {
    ExprLanes limits;
    const Result limit = evaluate(run, node->a, &limits);
    int32_t longest = limit.all;
    for (uint32_t lane = 0; limit.varies && lane < run->count; lane++) {
        longest = MAX(longest, limits.at[lane]);
    }
    // A formula's argument can hold a loop at the same depth as the one that it is used in.
    const int32_t outer_index = run->indexes[node->depth];
    Result total = same(node->number);
    for (int32_t i = 0; i < MIN(longest, (int32_t)node->count); i++) {
        ExprLanes condition;
        ExprLanes items;
        ExprLanes spare;
        run->indexes[node->depth] = i;
        const LaneSet holds = loop_lanes(run, node, limit.varies ? &limits : NULL, &condition);
        if (holds == 0) {
            continue;
        }
        Result item = evaluate(run, node->b, &items);
        if (holds != lanes_first(run->count)) {
            item = blend(run, &condition, item, &items, same(node->number), &spare);
        }
        total = combine(run, node->op, total, out, item, &items);
    }
    run->indexes[node->depth] = outer_index;
    return total;
}

static Result evaluate_look_up(Run *run, const ExprNode *node, ExprLanes *out) {
    const Result index = evaluate(run, node->a, out);
    if (!index.varies) {
        return same(expr_table_item(run->expr, node, index.all));
    }
    for (uint32_t lane = 0; lane < run->count; lane++) {
        out->at[lane] = expr_table_item(run->expr, node, out->at[lane]);
    }
    return varying;
}

static Result evaluate_value(Run *run, const ExprNode *node, ExprLanes *out) {
    const ExprValue *value = &run->context->values[node->number];
    if (!value->lanes || run->count == 1) {
        return same(value->lanes ? value->lanes[run->only_lane] : value->all);
    }
    if (run->count % KERNEL_BLOCK != 0) {
        *out = (ExprLanes){0};
    }
    memcpy(out->at, value->lanes, run->count * sizeof *out->at);
    return varying;
}

static int32_t watched_in(const uint8_t *row, size_t pitch, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = size; i-- > 0;) {
        value = value << 8 | row[i * pitch];
    }
    return (int32_t)value;
}

static int32_t watched_in_lane(const Run *run, const ExprNode *node, uint32_t lane) {
    const ExprContext *context = run->context;
    const Batch *batch = &context->machine->batch;
    const uint32_t row = context->machine->watchpoint_row + (uint32_t)node->number;
    const uint8_t *start = context->lane_starts ? context->lane_starts[lane] : context->start;
    const int32_t then = start ? watched_in(start + row, 1, node->type.size) : 0;
    const int32_t now = start && run->at_start
                            ? then
                            : watched_in(batch_row(batch, row) + lane, batch->lanes, node->type.size);
    // The machine counts presses from power-on.
    return node->number == WATCHPOINT_PRESSES ? now - then : now;
}

static Result evaluate_watched(Run *run, const ExprNode *node, ExprLanes *out) {
    const ExprContext *context = run->context;
    const Machine *machine = context->machine;
    if (!machine || machine->watchpoint_row == 0) {
        return same(context->watchpoints ? watched_in(context->watchpoints + node->number, 1, node->type.size)
                                         : 0);
    }
    const bool touched =
        memchr(machine->batch.touched + machine->watchpoint_row + node->number, 1, node->type.size);
    if (run->count == 1 || !(touched || context->lane_starts)) {
        return same(watched_in_lane(run, node, run->only_lane));
    }
    *out = (ExprLanes){0};
    for (uint32_t lane = 0; lane < run->count; lane++) {
        out->at[lane] = watched_in_lane(run, node, lane);
    }
    return varying;
}

static Result evaluate_start(Run *run, const ExprNode *node, ExprLanes *out) {
    const bool was = run->at_start;
    run->at_start = true;
    const Result result = evaluate(run, node->a, out);
    run->at_start = was;
    return result;
}

static Result evaluate_index(Run *run, const ExprNode *node, ExprLanes *out) {
    (void)out;
    return same(run->indexes[node->depth]);
}

static inline Result evaluate_node(Run *run, const ExprNode *node, ExprLanes *out) {
    static Result (*const kinds[])(Run *, const ExprNode *, ExprLanes *) = {
        [EXPR_VALUE] = evaluate_value,    [EXPR_BINARY] = evaluate_binary,
        [EXPR_IF] = evaluate_if,          [EXPR_LOOK_UP] = evaluate_look_up,
        [EXPR_LOAD] = evaluate_load,      [EXPR_START] = evaluate_start,
        [EXPR_LOOP] = evaluate_loop,      [EXPR_INDEX] = evaluate_index,
        [EXPR_WATCHED] = evaluate_watched};
    return kinds[node->kind](run, node, out);
}

static Run run_of(const Expr *expr, const ExprContext *context) {
    const uint32_t count = context->lanes     ? context->lanes
                           : context->machine ? context->machine->batch.lanes
                                              : 1;
    return (Run){.expr = expr, .context = context, .kernels = expr_kernels(), .count = count};
}

void expr_run(const Expr *expr, const ExprContext *context, int32_t *results) {
    Run run = run_of(expr, context);
    ExprLanes lanes;
    const Result result = evaluate(&run, expr->root, &lanes);
    if (run.count == 1) {
        results[0] = result.all;
        return;
    }
    broadcast(&run, result, &lanes);
    memcpy(results, lanes.at, run.count * sizeof *results);
}

LaneSet expr_test(const Expr *expr, const ExprContext *context) {
    Run run = run_of(expr, context);
    ExprLanes lanes;
    return truth(&run, evaluate(&run, expr->root, &lanes), &lanes);
}

static int32_t evaluate_lane(const Expr *expr, uint32_t root, const ExprContext *context, uint32_t lane) {
    Run run = run_of(expr, context);
    ExprLanes unused;
    run.count = 1;
    run.only_lane = lane;
    return evaluate(&run, root, &unused).all;
}

int32_t expr_lane_value(const Expr *expr, const ExprContext *context, uint32_t lane) {
    return evaluate_lane(expr, expr->root, context, lane);
}

int64_t expr_lane_number(const Expr *expr, const ExprContext *context, uint32_t lane) {
    const int32_t low = expr_lane_value(expr, context, lane);
    return expr->wide
               ? evaluate_lane(expr, expr->high_root, context, lane) * ((int64_t)1 << 32) + (uint32_t)low
               : low;
}
