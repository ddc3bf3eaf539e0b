#include "search/moves/move.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/move_steps.h"

enum { DEFAULT_LIMIT = 3600, DEFAULT_POPULATION = 128, GENERATION_LIMIT = 10000 };

// Without one of its own, a pre-shot takes about this many values of a parameter.
enum { PRE_SHOT_VALUES = 8 };

static bool read_parameter(const ScriptValue *table, Parameter *parameter, Error *error) {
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
    if (!move_count(script_field(table, "stride"), 1, INT32_MAX, &stride[GRID_MAIN], error)) {
        return false;
    }
    stride[GRID_PRE] = MAX(stride[GRID_MAIN], parameter->count / PRE_SHOT_VALUES);
    return move_count(script_field(table, "pre_stride"), 1, INT32_MAX, &stride[GRID_PRE], error);
}

static bool read_parameters(const ScriptValue *list, Parameters *parameters, Error *error) {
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
static bool add_parameters(const Move *move, ExprScope *game_scope, ExprScope *amount_scope, Error *error) {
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

static bool read_expressions(Move *move, const StepReader *reader, Error *error) {
    const ScriptValue *table = move->profile->moves;
    return move_steps_read(reader, script_field(table, "opening"), &move->opening, error) &&
           move_steps_read(reader, script_field(table, "steps"), &move->steps, error) &&
           move_game_expr(reader, script_field(table, "gain"), &move->gain, error) &&
           move_game_expr(reader, script_field(table, "prospects"), &move->prospects, error) &&
           move_game_expr(reader, script_field(table, "blunder"), &move->blunder, error) &&
           move_game_expr(reader, script_field(table, "group"), &move->group, error);
}

static bool read_in_scopes(Move *move, const Machine *machine, Error *error) {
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

static bool read_move(Move *move, const Machine *machine, Error *error) {
    static const char *const known[] = {"parameters", "opening",     "steps",      "limit",
                                        "gain",       "prospects",   "blunder",    "group",
                                        "lookahead",  "generations", "population", NULL};
    const ScriptValue *table = move->profile->moves;
    return script_require(move->profile->root, "moves", error) && script_check_fields(table, known, error) &&
           script_require(table, "parameters", error) && script_require(table, "steps", error) &&
           script_require(table, "gain", error) && check_profile(move->profile, error) &&
           read_parameters(script_field(table, "parameters"), &move->parameters, error) &&
           move_count(script_field(table, "limit"), 1, MOVE_FRAME_LIMIT, &move->limit, error) &&
           move_count(script_field(table, "lookahead"), 1, LOOKAHEAD_LIMIT, &move->lookahead, error) &&
           move_count(script_field(table, "generations"), 0, GENERATION_LIMIT, &move->generations, error) &&
           move_count(script_field(table, "population"), 2, POPULATION_LIMIT, &move->population, error) &&
           read_in_scopes(move, machine, error);
}

Move *move_load(const Profile *profile, const Machine *machine, Error *error) {
    Move *move = memory_new(1, sizeof *move, error);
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

void move_free(Move *move) {
    if (move) {
        move_steps_free(&move->opening);
        move_steps_free(&move->steps);
        expr_free(move->gain);
        expr_free(move->prospects);
        expr_free(move->blunder);
        expr_free(move->group);
        free(move);
    }
}
