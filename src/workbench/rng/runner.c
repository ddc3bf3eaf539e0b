#include "workbench/rng/runner.h"

#include <stdlib.h>

#include "base/memory.h"

enum { ITERATIONS_LIMIT = 1 << 20, HISTORY_TERMS_LIMIT = GRAPH_NODES_LIMIT, LIKELY_DRAWS_PER_ENTRY = 16 };

// Holds a row of a table while a step reads it.
enum { ROW = VARIABLE_NONE };

void runner_close(EventRunner *runner) {
    for (size_t i = 0; i < VARIABLES_LIMIT; i++) {
        free(runner->variables[i].terms);
    }
    free(runner->draws);
    free(runner->histories);
    graph_close(&runner->graph);
}

void runner_clear(EventRunner *runner, uint32_t variable, VariableKind holds) {
    runner->variables[variable].holds = holds;
    runner->variables[variable].count = 0;
    runner->variables[variable].dealt = false;
}

bool runner_append(EventRunner *runner, uint32_t variable, Term term, Error *error) {
    RngVariable *list = &runner->variables[variable];
    if (list->count == GRAPH_NODES_LIMIT) {
        return FAIL(error, "the list '%s' has more than %d items", runner->rules->names[variable],
                    GRAPH_NODES_LIMIT);
    }
    if (!memory_reserve(&list->terms, &list->capacity, list->count + 1, sizeof term, error)) {
        return false;
    }
    list->terms[list->count++] = term;
    list->dealt = false;
    return true;
}

// Starts a history the first time that a loop of unknown length changes a term.
static bool track_term(EventRunner *runner, uint32_t variable, size_t index, Error *error) {
    for (size_t i = 0; i < runner->history_count; i++) {
        if (runner->histories[i].variable == variable && runner->histories[i].index == index) {
            return true;
        }
    }
    if ((runner->history_count + 1) * runner->iteration_count > HISTORY_TERMS_LIMIT) {
        return FAIL(error, "too many values change during this wait to search it; make its range shorter");
    }
    Term *history = memory_reserve(&runner->histories, &runner->history_capacity, runner->history_count + 1,
                                   sizeof(LoopHistory), error)
                        ? memory_new(runner->iteration_count + 1, sizeof *history, error)
                        : NULL;
    if (!history) {
        return false;
    }
    for (size_t iteration = 0; iteration <= runner->iteration; iteration++) {
        history[iteration] = runner->variables[variable].terms[index];
    }
    runner->histories[runner->history_count++] = (LoopHistory){variable, index, history};
    return true;
}

static bool change(EventRunner *runner, uint32_t variable, size_t index, Term term, Term active,
                   Error *error) {
    Term *place = &runner->variables[variable].terms[index];
    const bool ok = runner->iteration_count == 0 || track_term(runner, variable, index, error);
    *place = graph_if(&runner->graph, active, term, *place);
    runner->variables[variable].dealt = false;
    return ok;
}

// A variable that had no value counts as 0 where the step is not taken.
static bool assign(EventRunner *runner, uint32_t variable, Term term, Term active, Error *error) {
    if (variable == VARIABLE_NONE) {
        return true;
    }
    if (runner->variables[variable].holds != HOLDS_NUMBER) {
        runner_clear(runner, variable, HOLDS_NUMBER);
        if (!runner_append(runner, variable, 0, error)) {
            return false;
        }
    }
    return change(runner, variable, 0, term, active, error);
}

bool runner_set(EventRunner *runner, uint32_t variable, Term term, Error *error) {
    return assign(runner, variable, term, 1, error);
}

// For a step that changes a list's length.
static void reshape(EventRunner *runner, uint32_t variable, Term active, bool afresh) {
    const VariableKind holds = runner->variables[variable].holds;
    if (active != 1 || runner->iteration_count > 0) {
        runner->variables[variable].holds = HOLDS_UNEVEN_LIST;
    } else if (afresh || holds == HOLDS_NOTHING || holds == HOLDS_NUMBER) {
        runner_clear(runner, variable, HOLDS_LIST);
    }
}

static bool known_number(EventRunner *runner, const EventStep *step, const Expr *expr, int64_t low,
                         int64_t high, uint32_t *number, Error *error) {
    Term term = 0;
    if (!runner_translate(runner, expr, &term, error)) {
        return false;
    }
    const RngNode *node = &runner->graph.nodes[term];
    *number = (uint32_t)node->low;
    if (node->kind != NODE_CONSTANT) {
        return SCRIPT_FAIL(step->source, error,
                           "'%s' must be one known number: it cannot be a range or depend on a draw",
                           expr_text(expr));
    }
    return (node->low >= low && node->low <= high) ||
           SCRIPT_FAIL(step->source, error, "'%s' is %d, outside %d to %d", expr_text(expr), node->low,
                       (int)low, (int)high);
}

// Fills the list that a step reads from. Tables are indexed from 0, and a text is a row of its character
// codes.
static bool open_row(EventRunner *runner, const EventStep *step, size_t depth, const RngVariable **list,
                     Error *error) {
    *list = &runner->variables[step->list];
    if (!step->table) {
        return (*list)->holds == HOLDS_LIST || (*list)->holds == HOLDS_NOTHING ||
               SCRIPT_FAIL(step->source, error, "'%s' is not a list of known length",
                           runner->rules->names[step->list]);
    }
    const ScriptValue *row = step->table;
    for (size_t i = 0; i < depth; i++) {
        uint32_t index = 0;
        if (!known_number(runner, step, step->indexes[i], 0, (int64_t)row->count - 1, &index, error)) {
            return false;
        }
        row = &row->items[index];
    }
    runner_clear(runner, ROW, HOLDS_LIST);
    const bool text = row->kind == SCRIPT_TEXT;
    bool ok = text || script_check_list(row, 0, ITERATIONS_LIMIT, error);
    for (size_t i = 0; ok && i < (text ? row->length : row->count); i++, runner->work++) {
        int64_t item = text ? (uint8_t)row->text[i] : 0;
        ok = (text || script_integer(&row->items[i], INT32_MIN, UINT32_MAX, &item, error)) &&
             runner_append(runner, ROW, graph_constant(&runner->graph, (uint32_t)item), error);
    }
    return ok;
}

static bool run_set(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    const RngVariable *list = &runner->variables[step->target];
    Term value = 0;
    uint32_t index = 0;
    if (!runner_translate(runner, step->operand, &value, error)) {
        return false;
    }
    if (step->index_count == 0) {
        return assign(runner, step->target, value, active, error);
    }
    return known_number(runner, step, step->indexes[0], 0, (int64_t)list->count - 1, &index, error) &&
           change(runner, step->target, index, value, active, error);
}

static bool run_get(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    RngGraph *graph = &runner->graph;
    const RngVariable *list = NULL;
    Term index = 0;
    if (!open_row(runner, step, step->index_count - 1, &list, error) ||
        !runner_translate(runner, step->indexes[step->index_count - 1], &index, error)) {
        return false;
    }
    // One deal that stops at the entry is far cheaper than a deal for each entry.
    const RngNode node = graph->nodes[index];
    const bool shortcut =
        list->dealt && node.kind != NODE_CONSTANT && node.low >= 0 && (size_t)node.high < list->count;
    const Term value = shortcut ? graph_deal(graph, &list->pool, list->dealt_from, 0,
                                             graph_binary(graph, EXPR_ADD, index, 1))
                                      .entry
                                : graph_pick(graph, index, list->terms, list->count);
    return assign(runner, step->target, value, active, error);
}

static bool log_draw(EventRunner *runner, const EventStep *step, uint64_t state, uint32_t max, bool repeat,
                     Error *error) {
    const RngGraph *graph = &runner->graph;
    if (!memory_reserve(&runner->draws, &runner->draw_capacity, runner->draw_count + 1, sizeof(RngDraw),
                        error)) {
        return false;
    }
    const uint32_t frame = (uint32_t)graph->nodes[runner_get(runner, VARIABLE_FRAME)].number;
    runner->draws[runner->draw_count++] =
        (RngDraw){state, step->label, frame, max, generator_value(&graph->generator, state, max), repeat};
    return true;
}

static bool log_deal(EventRunner *runner, const EventStep *step, const DrawPool *pool, Term seen,
                     uint32_t count, Error *error) {
    const RngGraph *graph = &runner->graph;
    Deal deal = {.state = graph->nodes[runner_get(runner, VARIABLE_STATE)].number,
                 .seen = (uint32_t)graph->nodes[seen].number};
    bool ok = true;
    while (ok && runner->logging && deal_goes_on(&deal, count)) {
        const bool fresh = deal_draw(&graph->generator, pool, &deal);
        ok = log_draw(runner, step, deal.state, pool->max, !fresh, error);
    }
    return ok;
}

static bool advance_state(EventRunner *runner, DealTerms drawn, Term active, Error *error) {
    const RngNode range = runner->graph.nodes[drawn.draws];
    runner->unlikely_draws +=
        range.low == range.high ? 0 : (uint64_t)(range.high - LIKELY_DRAWS_PER_ENTRY * range.low);
    const Term draws =
        graph_binary(&runner->graph, EXPR_ADD, runner_get(runner, VARIABLE_DRAWS), drawn.draws);
    return assign(runner, VARIABLE_STATE, drawn.state, active, error) &&
           assign(runner, VARIABLE_DRAWS, draws, active, error);
}

static bool run_draw(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    RngGraph *graph = &runner->graph;
    const Term state = runner_get(runner, VARIABLE_STATE);
    DrawPool pool = {0};
    Term avoided = 0;
    DealTerms drawn = {.draws = 1};
    bool ok = known_number(runner, step, step->operand, 0, step->avoid ? POOL_VALUES_LIMIT - 1 : INT32_MAX,
                           &pool.max, error);
    if (ok && step->avoid) {
        for (uint32_t entry = 0; entry <= pool.max; entry++) {
            pool.value_ids[entry] = (uint8_t)entry;
        }
        ok = runner_translate(runner, step->avoid, &avoided, error);
        const Term seen = graph_binary(graph, EXPR_SHIFT_LEFT, 1, avoided);
        drawn = graph_deal(graph, &pool, state, seen, 1);
        ok = ok && log_deal(runner, step, &pool, seen, 1, error);
    } else if (ok) {
        drawn.state = graph_step(graph, state);
        drawn.entry = step->target == VARIABLE_NONE ? 0 : graph_value(graph, drawn.state, pool.max);
        ok = !runner->logging ||
             log_draw(runner, step, graph->nodes[drawn.state].number, pool.max, false, error);
    }
    return ok && advance_state(runner, drawn, active, error) &&
           assign(runner, step->target, drawn.entry, active, error);
}

// Gives the number of different values, or 0 if the row is no pool.
static uint32_t make_pool(const RngGraph *graph, const RngVariable *row, DrawPool *pool) {
    uint32_t value_ids = 0;
    *pool = (DrawPool){.max = (uint32_t)row->count - 1};
    for (size_t entry = 0; row->count <= POOL_ENTRIES_LIMIT && entry < row->count; entry++) {
        if (!graph_is_constant(graph, row->terms[entry])) {
            return 0;
        }
        size_t twin = 0;
        while (graph->nodes[row->terms[twin]].number != graph->nodes[row->terms[entry]].number) {
            twin++;
        }
        pool->value_ids[entry] = twin < entry ? pool->value_ids[twin] : (uint8_t)value_ids++;
    }
    return value_ids <= POOL_VALUES_LIMIT ? value_ids : 0;
}

static bool run_deal(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    const Term state = runner_get(runner, VARIABLE_STATE);
    const RngVariable *row = NULL;
    DrawPool pool;
    uint32_t count = 0;
    if (!open_row(runner, step, step->index_count, &row, error)) {
        return false;
    }
    const uint32_t value_ids = make_pool(&runner->graph, row, &pool);
    if (value_ids == 0) {
        return SCRIPT_FAIL(step->source, error,
                           "a deal needs 1 to %d known items, with at most %d different ones",
                           POOL_ENTRIES_LIMIT, POOL_VALUES_LIMIT);
    }
    bool ok = known_number(runner, step, step->operand, 1, value_ids, &count, error) &&
              log_deal(runner, step, &pool, 0, count, error);
    DealTerms drawn = {0};
    reshape(runner, step->target, active, true);
    for (Term dealt = 1; ok && dealt <= count; dealt++) {
        drawn = graph_deal(&runner->graph, &pool, state, 0, dealt);
        ok = runner_append(runner, step->target, drawn.entry, error);
    }
    RngVariable *list = &runner->variables[step->target];
    list->dealt = true;
    list->pool = pool;
    list->dealt_from = state;
    return ok && advance_state(runner, drawn, active, error);
}

static bool run_step(EventRunner *runner, const EventStep *step, Term active, Error *error);

static bool run_block(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < step->step_count; i++) {
        ok = run_step(runner, &step->steps[i], active, error);
    }
    return ok && graph_ok(&runner->graph, error);
}

static bool run_iteration(EventRunner *runner, const EventStep *step, size_t iteration, Term active,
                          Error *error) {
    return runner_count_work(runner, error) &&
           runner_set(runner, step->counter, graph_constant(&runner->graph, iteration), error) &&
           run_block(runner, step, active, error);
}

// Runs every iteration that the loop could have, and then picks each changed term by the count.
static bool run_unknown_iterations(EventRunner *runner, const EventStep *step, Term count, Term active,
                                   Error *error) {
    bool ok = true;
    runner->iteration_count = (size_t)runner->graph.nodes[count].high;
    for (runner->iteration = 0; ok && runner->iteration < runner->iteration_count; runner->iteration++) {
        ok = run_iteration(runner, step, runner->iteration, active, error);
        for (const LoopHistory *changed = runner->histories;
             changed < runner->histories + runner->history_count; changed++) {
            changed->history[runner->iteration + 1] =
                runner->variables[changed->variable].terms[changed->index];
        }
    }
    for (; runner->history_count > 0; runner->history_count--) {
        const LoopHistory *changed = &runner->histories[runner->history_count - 1];
        runner->variables[changed->variable].terms[changed->index] =
            graph_pick(&runner->graph, count, changed->history, runner->iteration_count + 1);
        free(changed->history);
    }
    runner->iteration_count = 0;
    return ok;
}

static bool run_times(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    Term count = 0;
    bool ok = runner_translate(runner, step->operand, &count, error);
    const RngNode node = runner->graph.nodes[count];
    if (ok && (node.low < 0 || node.high > ITERATIONS_LIMIT)) {
        return SCRIPT_FAIL(step->source, error, "'%s' must be 0 to %d", expr_text(step->operand),
                           ITERATIONS_LIMIT);
    }
    if (ok && node.kind != NODE_CONSTANT) {
        return runner->iteration_count == 0 ? run_unknown_iterations(runner, step, count, active, error)
                                            : FAIL(error,
                                                   "'%s' depends on a draw or a range, and so does the "
                                                   "repeat around it; only one of them may",
                                                   expr_text(step->operand));
    }
    for (size_t iteration = 0; ok && iteration < node.number; iteration++) {
        ok = run_iteration(runner, step, iteration, active, error);
    }
    return ok;
}

// The row is opened for each iteration, because the steps may read other rows or change the list.
static bool run_each(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    const RngVariable *list = NULL;
    for (size_t iteration = 0; open_row(runner, step, step->index_count, &list, error); iteration++) {
        if (iteration >= list->count) {
            return true;
        }
        if (!runner_set(runner, step->target, list->terms[iteration], error) ||
            !run_iteration(runner, step, iteration, active, error)) {
            return false;
        }
    }
    return false;
}

static bool run_step(EventRunner *runner, const EventStep *step, Term active, Error *error) {
    Term term = 1;
    if (!runner_count_work(runner, error) ||
        (step->when && !runner_translate(runner, step->when, &term, error))) {
        return false;
    }
    if (term != 1) {
        active = graph_binary(&runner->graph, EXPR_AND, active,
                              graph_binary(&runner->graph, EXPR_UNEQUAL, term, 0));
    }
    if (active == 0) {
        return true;
    }
    switch (step->kind) {
    case STEP_SET:
        return run_set(runner, step, active, error);
    case STEP_GET:
        return run_get(runner, step, active, error);
    case STEP_ADD:
        reshape(runner, step->target, active, false);
        return runner_translate(runner, step->operand, &term, error) &&
               runner_append(runner, step->target, term, error);
    case STEP_CLEAR:
        reshape(runner, step->target, active, true);
        return true;
    case STEP_DRAW:
        return run_draw(runner, step, active, error);
    case STEP_DEAL:
        return run_deal(runner, step, active, error);
    case STEP_TIMES:
        return run_times(runner, step, active, error);
    case STEP_EACH:
        return run_each(runner, step, active, error);
    case STEP_FAIL:
        return FAIL(error, "%s", step->label);
    default:
        return run_block(runner, step, active, error);
    }
}

bool runner_run(EventRunner *runner, const RngEvent *event, Error *error) {
    return run_block(runner, &event->body, 1, error);
}
