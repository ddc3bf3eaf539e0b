#include "search/moves/move.h"

#include <stdlib.h>

#include "base/memory.h"

enum { DEFAULT_LIMIT = 3600, DEFAULT_POPULATION = 128, GENERATION_LIMIT = 10000, COST_LIMIT = 1000 };

// Without one of its own, a pre-shot takes about this many values of a parameter.
enum { PRE_SHOT_VALUES = 8 };

typedef struct {
    const Machine *machine;
    const ShotParameters *parameters;
    const ExprScope *game_scope;
    const ExprScope *amount_scope;
    uint32_t limit; // for a step that names none
} StepReader;

static bool read_count(const ScriptValue *value, uint32_t low, uint32_t high, uint32_t *result,
                       Error *error) {
    int64_t count = *result;
    const bool ok = script_integer(value, low, high, &count, error);
    *result = (uint32_t)count;
    return ok;
}

// Explains why a parameter has no place in an expression about the game.
static bool read_game_expr(const StepReader *reader, const ScriptValue *value, Expr **result, Error *error) {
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
    return expr_check_reads(*result, reader->machine, error) || SCRIPT_FAIL_IN(value, error);
}

static bool read_amount(const StepReader *reader, const ScriptValue *value, StepValue *watched,
                        Error *error) {
    return script_expr(value, reader->amount_scope, &watched->target, error);
}

static bool read_costs(const ScriptValue *table, SteerCosts *costs, Error *error) {
    static const char *const known[] = {"unit", "tap", "delay", "every", NULL};
    if (table) {
        *costs = (SteerCosts){.unit = 1, .tap = 2, .repeat = 1};
    }
    return script_check_fields(table, known, error) &&
           read_count(script_field(table, "unit"), 1, INT32_MAX, &costs->unit, error) &&
           read_count(script_field(table, "tap"), 2, COST_LIMIT, &costs->tap, error) &&
           read_count(script_field(table, "delay"), 0, COST_LIMIT, &costs->delay, error) &&
           read_count(script_field(table, "every"), 0, COST_LIMIT, &costs->repeat, error);
}

// `name` is the field that holds the value.
static bool read_value(const StepReader *reader, const ScriptValue *table, const char *name,
                       StepValue *watched, Error *error) {
    watched->source = table;
    const bool ok = script_require(table, name, error) && script_require(table, "more", error) &&
                    script_require(table, "less", error) &&
                    read_game_expr(reader, script_field(table, name), &watched->expr, error) &&
                    read_amount(reader, script_field(table, "to"), watched, error) &&
                    script_buttons(script_field(table, "more"), reader->machine, &watched->more, error) &&
                    script_buttons(script_field(table, "less"), reader->machine, &watched->less, error) &&
                    read_count(script_field(table, "wrap"), 2, INT32_MAX, &watched->wrap, error) &&
                    read_costs(script_field(table, "costs"), &watched->costs, error);
    return ok &&
           (watched->more != watched->less || SCRIPT_FAIL(table, error, "'more' and 'less' must differ"));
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
               read_value(reader, table, "steer", step->values, error);
    }
    bool ok =
        script_check_fields(table, together, error) && script_check_list(list, 1, STEP_VALUE_LIMIT, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        step->value_count = i + 1;
        ok = script_check_fields(&list->items[i], member, error) &&
             script_require(&list->items[i], "to", error) &&
             read_value(reader, &list->items[i], "value", &step->values[i], error);
    }
    return ok;
}

static bool read_probe(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"probe", "more", "less", "hold", "tap", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_value(reader, table, "probe", step->values, error);
}

static bool read_wait(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"wait", "to", "hold", "tap", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_game_expr(reader, script_field(table, "wait"), &step->values->expr, error) &&
           read_amount(reader, script_field(table, "to"), step->values, error);
}

static bool read_tap(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"tap", "times", "hold", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_amount(reader, script_field(table, "times"), step->values, error);
}

static bool read_hold(const StepReader *reader, const ScriptValue *table, MoveStep *step, Error *error) {
    static const char *const known[] = {"hold", "frames", "limit", NULL};
    return script_check_fields(table, known, error) &&
           read_amount(reader, script_field(table, "frames"), step->values, error);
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
    *step = (MoveStep){.source = table, .value_count = 1, .limit = reader->limit};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (script_field(table, kinds[i].field)) {
            step->kind = kinds[i].kind;
            return kinds[i].read(reader, table, step, error) &&
                   script_buttons(script_field(table, "hold"), reader->machine, &step->hold, error) &&
                   script_buttons(script_field(table, "tap"), reader->machine, &step->tap, error) &&
                   read_count(script_field(table, "limit"), 1, MOVE_FRAME_LIMIT, &step->limit, error) &&
                   (!(step->hold & step->tap) || SCRIPT_FAIL(table, error, "a held button cannot be tapped"));
        }
    }
    return SCRIPT_FAIL(table, error, "a step is a table with 'steer', 'wait', 'probe', 'tap' or 'hold'");
}

static bool read_steps(const StepReader *reader, const ScriptValue *list, MoveSteps *steps, Error *error) {
    bool ok = script_check_list(list, 1, MOVE_STEP_LIMIT, error);
    for (size_t i = 0; ok && list && i < list->count; i++) {
        ok = read_step(reader, &list->items[i], &steps->items[steps->count++], error);
    }
    return ok;
}

static void free_steps(MoveSteps *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        for (size_t j = 0; j < steps->items[i].value_count; j++) {
            expr_free(steps->items[i].values[j].expr);
            expr_free(steps->items[i].values[j].target);
        }
    }
}

static bool read_parameter(const ScriptValue *table, ShotParameter *parameter, Error *error) {
    static const char *const known[] = {"name", "from", "to", "step", "stride", "pre_stride", NULL};
    int64_t from = 0;
    int64_t to = 0;
    int64_t step = 1;
    if (!script_check_fields(table, known, error) || !script_require(table, "name", error) ||
        !script_require(table, "from", error) || !script_require(table, "to", error) ||
        !script_text(script_field(table, "name"), &parameter->name, error) ||
        !script_integer(script_field(table, "from"), INT32_MIN / 2, INT32_MAX / 2, &from, error) ||
        !script_integer(script_field(table, "to"), from, INT32_MAX / 2, &to, error) ||
        !script_integer(script_field(table, "step"), 1, INT32_MAX, &step, error)) {
        return false;
    }
    parameter->from = (int32_t)from;
    parameter->step = (int32_t)step;
    parameter->count = (uint32_t)((to - from) / step + 1);
    uint32_t *stride = parameter->stride;
    stride[GRID_MAIN] = 1;
    if (!read_count(script_field(table, "stride"), 1, INT32_MAX, &stride[GRID_MAIN], error)) {
        return false;
    }
    stride[GRID_PRE] = MAX(stride[GRID_MAIN], parameter->count / PRE_SHOT_VALUES);
    return read_count(script_field(table, "pre_stride"), 1, INT32_MAX, &stride[GRID_PRE], error);
}

static bool read_parameters(const ScriptValue *list, ShotParameters *parameters, Error *error) {
    if (!script_check_list(list, 1, PARAMETER_LIMIT, error)) {
        return false;
    }
    uint64_t shots = 1;
    for (size_t i = 0; i < list->count; i++) {
        if (!read_parameter(&list->items[i], &parameters->items[parameters->count++], error)) {
            return false;
        }
        shots *= parameters->items[i].count;
        if (shots > UINT32_MAX) {
            return SCRIPT_FAIL(list, error, "more than %u combinations; raise a 'step'", UINT32_MAX);
        }
    }
    for (GridKind grid = 0; grid < GRID_KINDS; grid++) {
        if (shot_grid_size(parameters, grid) > SHOT_GRID_LIMIT) {
            return SCRIPT_FAIL(list, error, "a sweep of %u shots is over the limit of %d; raise a '%s'",
                               shot_grid_size(parameters, grid), SHOT_GRID_LIMIT,
                               grid == GRID_MAIN ? "stride" : "pre_stride");
        }
    }
    return true;
}

// The game's scope knows the parameters only so that their misuse can be named.
static bool add_parameters(const MoveSpec *move, ExprScope *game_scope, ExprScope *amount_scope,
                           Error *error) {
    const ScriptValue *list = script_field(move->profile->moves, "parameters");
    for (size_t i = 0; i < move->parameters.count; i++) {
        const char *name = move->parameters.items[i].name;
        if (!expr_scope_add_value(amount_scope, name, error) ||
            !expr_scope_add_value(game_scope, name, error)) {
            return SCRIPT_FAIL_IN(&list->items[i], error);
        }
        if (!expr_scope_can_add(move->profile->scope, name)) {
            return SCRIPT_FAIL(&list->items[i], error, "'%s' is also a variable; rename one of them", name);
        }
    }
    return true;
}

static bool read_expressions(MoveSpec *move, const StepReader *reader, Error *error) {
    const ScriptValue *table = move->profile->moves;
    return read_steps(reader, script_field(table, "opening"), &move->opening, error) &&
           read_steps(reader, script_field(table, "steps"), &move->steps, error) &&
           read_game_expr(reader, script_field(table, "gain"), &move->gain, error) &&
           read_game_expr(reader, script_field(table, "prospects"), &move->prospects, error) &&
           read_game_expr(reader, script_field(table, "blunder"), &move->blunder, error);
}

static bool read_in_scopes(MoveSpec *move, const Machine *machine, Error *error) {
    ExprScope *game_scope = expr_scope_new(move->profile->scope, EXPR_MEMORY_AND_START, error);
    ExprScope *amount_scope = expr_scope_new(NULL, EXPR_NO_MEMORY, error);
    const StepReader reader = {machine, &move->parameters, game_scope, amount_scope, move->limit};
    const bool ok = game_scope && amount_scope && add_parameters(move, game_scope, amount_scope, error) &&
                    read_expressions(move, &reader, error);
    expr_scope_free(game_scope);
    expr_scope_free(amount_scope);
    return ok;
}

// Fields that steer a search frame by frame would be silently ignored here.
static bool check_profile(const Profile *profile, Error *error) {
    static const char *const unused[] = {"inputs", "score", "strategy", "objective"};
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        const ScriptValue *field = script_field(profile->root, unused[i]);
        if (field) {
            return SCRIPT_FAIL(field, error, "a profile with 'moves' has no use for this field; remove it");
        }
    }
    for (size_t i = 0; i < profile->stage_count; i++) {
        if (profile->stages[i].score) {
            return SCRIPT_FAIL(script_field(profile->root, "stages"), error,
                               "moves are scored by their 'gain' and 'prospects'; remove each 'score'");
        }
    }
    return profile->stages[profile->stage_count - 1].goal ||
           SCRIPT_FAIL(profile->moves, error, "a profile with 'moves' needs a 'goal'");
}

// `group` does nothing. It is known so that profiles which have it still load.
static bool read_move(MoveSpec *move, const Machine *machine, Error *error) {
    static const char *const known[] = {"parameters", "opening",     "steps",      "limit",
                                        "gain",       "prospects",   "blunder",    "group",
                                        "lookahead",  "generations", "population", NULL};
    const ScriptValue *table = move->profile->moves;
    return script_require(move->profile->root, "moves", error) && script_check_fields(table, known, error) &&
           script_require(table, "parameters", error) && script_require(table, "steps", error) &&
           script_require(table, "gain", error) && check_profile(move->profile, error) &&
           read_parameters(script_field(table, "parameters"), &move->parameters, error) &&
           read_count(script_field(table, "limit"), 1, MOVE_FRAME_LIMIT, &move->limit, error) &&
           read_count(script_field(table, "lookahead"), 1, LOOKAHEAD_LIMIT, &move->lookahead, error) &&
           read_count(script_field(table, "generations"), 0, GENERATION_LIMIT, &move->generations, error) &&
           read_count(script_field(table, "population"), 2, POPULATION_LIMIT, &move->population, error) &&
           read_in_scopes(move, machine, error);
}

MoveSpec *move_load(const Profile *profile, const Machine *machine, Error *error) {
    MoveSpec *move = memory_new(1, sizeof *move, error);
    if (!move) {
        return NULL;
    }
    move->profile = profile;
    move->limit = DEFAULT_LIMIT;
    move->lookahead = 1;
    move->population = DEFAULT_POPULATION;
    if (!read_move(move, machine, error)) {
        move_free(move);
        return NULL;
    }
    return move;
}

void move_free(MoveSpec *move) {
    if (move) {
        free_steps(&move->opening);
        free_steps(&move->steps);
        expr_free(move->gain);
        expr_free(move->prospects);
        expr_free(move->blunder);
        free(move);
    }
}
