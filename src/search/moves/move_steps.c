#include "search/moves/move_steps.h"

enum { COST_LIMIT = 1000 };

bool move_count(const ScriptValue *value, uint32_t low, uint32_t high, uint32_t *result, Error *error) {
    int64_t count = *result;
    const bool ok = script_integer(value, low, high, &count, error);
    *result = (uint32_t)count;
    return ok;
}

bool move_game_expr(const StepReader *reader, const ScriptValue *value, Expr **result, Error *error) {
    if (!script_expr(value, reader->game_scope, result, error)) {
        return false;
    }
    for (uint32_t i = 0; value && i < reader->parameters->count; i++) {
        if (expr_uses_slot(*result, PROFILE_SLOTS + i)) {
            return SCRIPT_FAIL(value, error,
                               "the parameter '%s' may stand only in 'to', 'frames' and 'times', as in "
                               "{ wait = \"meter\", to = \"%s\" }",
                               reader->parameters->items[i].name, reader->parameters->items[i].name);
        }
    }
    return true;
}

static bool read_amount(const StepReader *reader, const ScriptValue *value, Dial *dial, Error *error) {
    return script_expr(value, reader->amount_scope, &dial->target, error);
}

static bool read_costs(const ScriptValue *table, SteerCosts *costs, Error *error) {
    static const char *const known[] = {"unit", "tap", "delay", "every", NULL};
    if (table) {
        *costs = (SteerCosts){.unit = 1, .tap = 2, .repeat = 1};
    }
    return script_check_fields(table, known, error) &&
           move_count(script_field(table, "unit"), 1, INT32_MAX, &costs->unit, error) &&
           move_count(script_field(table, "tap"), 2, COST_LIMIT, &costs->tap, error) &&
           move_count(script_field(table, "delay"), 0, COST_LIMIT, &costs->delay, error) &&
           move_count(script_field(table, "every"), 0, COST_LIMIT, &costs->repeat, error);
}

// `name` is the field that holds the value.
static bool read_dial(const StepReader *reader, const ScriptValue *table, const char *name, Dial *dial,
                      Error *error) {
    dial->source = table;
    const bool ok = script_require(table, name, error) && script_require(table, "more", error) &&
                    script_require(table, "less", error) &&
                    move_game_expr(reader, script_field(table, name), &dial->value, error) &&
                    read_amount(reader, script_field(table, "to"), dial, error) &&
                    script_buttons(script_field(table, "more"), reader->machine, &dial->more, error) &&
                    script_buttons(script_field(table, "less"), reader->machine, &dial->less, error) &&
                    move_count(script_field(table, "wrap"), 2, INT32_MAX, &dial->wrap, error) &&
                    read_costs(script_field(table, "costs"), &dial->costs, error);
    return ok && (dial->more != dial->less || SCRIPT_FAIL(table, error, "'more' and 'less' must differ"));
}

// One value stands in the step itself. Several, which are steered at the same time, stand in a list.
static bool read_steer(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const alone[] = {"steer", "to",   "more",  "less", "wrap",
                                        "costs", "hold", "limit", NULL};
    static const char *const together[] = {"steer", "hold", "limit", NULL};
    static const char *const member[] = {"value", "to", "more", "less", "wrap", "costs", NULL};
    const ScriptValue *list = script_field(table, "steer");
    if (list->kind != SCRIPT_TABLE) {
        return script_check_fields(table, alone, error) && script_require(table, "to", error) &&
               read_dial(reader, table, "steer", step->dials, error);
    }
    bool ok =
        script_check_fields(table, together, error) && script_check_list(list, 1, MOVE_DIAL_LIMIT, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        step->dial_count = i + 1;
        ok = script_check_fields(&list->items[i], member, error) &&
             script_require(&list->items[i], "to", error) &&
             read_dial(reader, &list->items[i], "value", &step->dials[i], error);
    }
    return ok;
}

static bool read_probe(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"probe", "more", "less", "hold", "tap", "limit", NULL};
    return script_check_fields(table, known, error) && read_dial(reader, table, "probe", step->dials, error);
}

static bool read_wait(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"wait", "to", "hold", "tap", "limit", NULL};
    return script_check_fields(table, known, error) &&
           move_game_expr(reader, script_field(table, "wait"), &step->dials->value, error) &&
           read_amount(reader, script_field(table, "to"), step->dials, error);
}

static bool read_tap(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"tap", "times", "hold", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_amount(reader, script_field(table, "times"), step->dials, error);
}

static bool read_hold(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"hold", "frames", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_amount(reader, script_field(table, "frames"), step->dials, error);
}

static bool read_step(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    // The first of these fields that a step has decides its kind.
    static const struct {
        const char *field;
        StepKind kind;
        bool (*read)(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error);
    } kinds[] = {{"steer", STEP_STEER, read_steer}, {"probe", STEP_PROBE, read_probe},
                 {"wait", STEP_WAIT, read_wait},    {"tap", STEP_TAP, read_tap},
                 {"hold", STEP_HOLD, read_hold},    {"frames", STEP_HOLD, read_hold}};
    *step = (MoveStep){.source = table, .dial_count = 1, .limit = reader->limit};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (script_field(table, kinds[i].field)) {
            step->kind = kinds[i].kind;
            return kinds[i].read(reader, table, step, error) &&
                   script_buttons(script_field(table, "hold"), reader->machine, &step->hold, error) &&
                   script_buttons(script_field(table, "tap"), reader->machine, &step->tap, error) &&
                   move_count(script_field(table, "limit"), 1, MOVE_FRAME_LIMIT, &step->limit, error) &&
                   (!(step->hold & step->tap) || SCRIPT_FAIL(table, error, "a held button cannot be tapped"));
        }
    }
    return SCRIPT_FAIL(table, error, "a step is a table with 'steer', 'wait', 'probe', 'tap' or 'hold'");
}

bool move_steps_read(const StepReader *reader, const ScriptValue *list, MoveSteps *steps, Error *error) {
    bool ok = script_check_list(list, 1, MOVE_STEP_LIMIT, error);
    for (size_t i = 0; ok && list && i < list->count; i++) {
        ok = read_step(reader, &list->items[i], &steps->items[steps->count++], error);
    }
    return ok;
}

void move_steps_free(MoveSteps *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        for (size_t j = 0; j < steps->items[i].dial_count; j++) {
            expr_free(steps->items[i].dials[j].value);
            expr_free(steps->items[i].dials[j].target);
        }
    }
}
