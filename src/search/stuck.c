#include "search/stuck.h"

#include "search/seen.h"
#include "search/speeds.h"

bool stuck_cut_route(const SearchTask *task, Route *route, Error *error) {
    const SearchProblem *problem = &task->problem;
    Worker *worker = &task->workspace->greenzone.worker;
    Evaluation evaluation = {.active = 1, .stage = {problem->start_stage}};
    Route best = {.inputs = route->inputs};
    Seen places = {0};
    greenzone_seek(&task->workspace->greenzone, 0);
    bool played = worker_bind(worker, &problem->evaluator, NULL, error);
    for (; played && evaluation.depth <= route->frames; evaluation.depth++) {
        if (evaluation.depth == 0) {
            worker_evaluate(worker, (StepResult){0}, &evaluation);
        } else {
            played = greenzone_step(&task->workspace->greenzone, route->inputs[evaluation.depth - 1],
                                    &evaluation, error);
        }
        const uint64_t place = place_hash((const uint32_t[2]){0}, evaluation.x[0], evaluation.y[0],
                                          (uint32_t)evaluation.zone[0], 0);
        const bool is_progress = problem->evaluator.has_score
                                     ? evaluation.stage[0] > best.stage || evaluation.score[0] > best.score
                                     : !problem->evaluator.has_position || !seen_has(&places, place);
        if (evaluation.depth == 0 || is_progress) {
            best = (Route){route->inputs, evaluation.depth, 0, evaluation.stage[0], evaluation.score[0], 0};
        }
        played = played && seen_add(&places, place, error);
    }
    worker_unbind(worker);
    seen_clear(&places);
    *route = played ? best : *route;
    return played;
}

static void add_value(StuckPlace *place, const char *name, const Expr *expr, const ExprContext *context) {
    const StuckValue *values = (const StuckValue *)place->values.data;
    for (size_t i = 0; i < place->values.size / sizeof *values; i++) {
        expr = strcmp(values[i].name, name) == 0 ? NULL : expr;
    }
    if (expr) {
        buffer_append(&place->values, &(StuckValue){name, expr_lane_number(expr, context, 0)},
                      sizeof(StuckValue));
    }
}

static void read_values(StuckPlace *place, const SearchTask *task, const Route *route) {
    const Profile *profile = task->profile;
    const ScriptValue *vars = script_field(profile->root, "vars");
    const ExprValue frame = {.all = (int32_t)(task->rules.first_frame + route->frames) - 1};
    const ExprContext context = {.machine = place->machine, .values = &frame, .start = task->start};
    for (size_t i = 0; vars && i < vars->field_count; i++) {
        // One with parameters has no value of its own, and does not compile.
        const char *name = vars->fields[i].name;
        Expr *expr =
            vars->fields[i].kind == SCRIPT_TEXT ? expr_compile(profile->scope, name, &(Error){0}) : NULL;
        add_value(place, name, expr, &context);
        expr_free(expr);
    }
    for (size_t i = 0; i < profile->position_count; i++) {
        add_value(place, expr_text(profile->position[i]), profile->position[i], &context);
    }
    add_value(place, profile->level ? expr_text(profile->level) : "", profile->level, &context);
}

bool stuck_place_find(StuckPlace *place, const SearchTask *task, const Route *route, Error *error) {
    Machine *machine = place->machine = machine_open(task->problem.spec, 1, error);
    if (!machine) {
        return false;
    }
    batch_fill(&machine->batch, task->start);
    for (uint32_t frame = 0; frame < route->frames; frame++) {
        machine_step(machine, &route->inputs[frame], 1);
    }
    read_values(place, task, route);
    // Drawing is slow, and a route may have no frames, so the picture is that of one frame more.
    if (machine_start_drawing(machine, &(Error){0})) {
        machine_step(machine, &(Input){0}, 1);
    } else {
        machine_close(machine);
        place->machine = NULL;
    }
    return buffer_ok(&place->values, error);
}

void stuck_place_free(StuckPlace *place) {
    buffer_free(&place->values);
    machine_close(place->machine);
    *place = (StuckPlace){0};
}
