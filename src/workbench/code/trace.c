#include "workbench/code/trace.h"

#include <stdlib.h>

#include "base/memory.h"

typedef struct {
    const Trace *trace;
    CodeStep *recent; // a ring of the last `before` steps that were not shown
    uint64_t hidden;  // steps since the last one shown
    uint32_t after_left;
    uint64_t chosen;
    bool started;
    bool ignores_data;
    bool tells_time;
    bool eventful; // it has started, or shown a step, since the last pass of a wait loop
} Tracer;

static bool show(Tracer *tracer, const CodeStep *step, const NesAccess *access, bool chosen) {
    const Trace *trace = tracer->trace;
    const uint64_t first = tracer->hidden - MIN(tracer->hidden, trace->before);
    bool gap = first > 0 && tracer->chosen > 0;
    for (uint64_t i = first; i < tracer->hidden; i++, gap = false) {
        const CodeStep *earlier = &tracer->recent[i % trace->before];
        trace->show(trace->context, earlier, step_last_access(earlier), false, gap);
    }
    tracer->hidden = 0;
    tracer->eventful = true;
    return trace->show(trace->context, step, access, chosen, gap);
}

static bool take(void *context, const CodeStep *step) {
    Tracer *tracer = context;
    const Trace *trace = tracer->trace;
    const NesAccess *access = step_last_access(step);
    if (!tracer->started && condition_holds_for_step(trace->start, step, &access)) {
        tracer->started = tracer->eventful = true;
    }
    const bool chosen = tracer->started && tracer->chosen < trace->most &&
                        condition_holds_for_step(trace->when, step, &access);
    if (chosen || tracer->after_left > 0) {
        if (!show(tracer, step, access, chosen)) {
            return false;
        }
        tracer->chosen += chosen;
        tracer->after_left = chosen ? trace->after : tracer->after_left - 1;
    } else {
        if (trace->before > 0) {
            tracer->recent[tracer->hidden % trace->before] = *step;
        }
        tracer->hidden++;
    }
    const bool stopped =
        tracer->started && trace->stop && condition_holds_for_step(trace->stop, step, &access);
    return !stopped && (tracer->chosen < trace->most || tracer->after_left > 0);
}

// Passes can be skipped if the last one showed nothing, and the conditions cannot tell the rest from it.
static bool wants_pass(void *context, const WaitLoop *loop) {
    Tracer *tracer = context;
    const bool passes_differ = loop->counter_step != 0 || loop->reads_status;
    const bool wanted = tracer->eventful || tracer->tells_time || tracer->trace->before > 0 ||
                        (passes_differ && !tracer->ignores_data);
    tracer->eventful = false;
    return wanted;
}

bool trace_run(const Game *game, const Trace *trace, uint64_t *chosen, Error *error) {
    Tracer tracer = {trace, .recent = memory_new(trace->before, sizeof *tracer.recent, error)};
    tracer.ignores_data = condition_ignores_data(trace->start) && condition_ignores_data(trace->when) &&
                          condition_ignores_data(trace->stop);
    tracer.tells_time = condition_tells_time(trace->start) || condition_tells_time(trace->when) ||
                        condition_tells_time(trace->stop);
    const bool ran =
        tracer.recent &&
        steps_run(game, &(CodeStepRun){trace->first_frame, trace->end_frame, take, wants_pass, &tracer, NULL},
                  error);
    free(tracer.recent);
    *chosen = tracer.chosen;
    return ran;
}
