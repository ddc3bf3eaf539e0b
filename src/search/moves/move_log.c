#include "search/moves/move_log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void move_log_note(const MoveLog *log, const char *format, ...) {
    if (log->write) {
        char line[1024];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line, sizeof line, format, arguments);
        va_end(arguments);
        log->write(log->context, line);
    }
}

void move_log_begin_round(MoveLog *log, uint32_t round, uint32_t positions, MoveTotals leader) {
    log->best = (ShotPlan){0};
    memset(log->fastest, 0, sizeof log->fastest);
    move_log_note(log, "Move %u, from %u position%s: gain %d in %u frames so far", round, positions,
                  positions == 1 ? "" : "s", leader.gain, leader.frames);
}

static void note_plan(const MoveLog *log, const char *kind, const ShotPlan *plan, int64_t gain) {
    Buffer shots = {0};
    for (uint32_t i = 0; i < plan->count; i++) {
        buffer_append_text(&shots, i ? "; then " : "");
        shot_describe(log->parameters, plan->shots[i], &shots);
    }
    move_log_note(log, "  %s: gain %" PRId64 " in %u frames (%s), prospects %u, score %.4f%s", kind, gain,
                  plan->frames, buffer_text(&shots), plan->prospects, plan->score,
                  plan->finishes ? ", goal" : "");
    buffer_free(&shots);
}

void move_log_offer(MoveLog *log, const ShotPlan *plan, int64_t gain) {
    if (!log->write || !plan->gains) {
        return;
    }
    uint32_t *fastest = &log->fastest[MIN(MAX(gain, 0), RECORD_GAINS - 1)];
    const bool is_fastest = *fastest == 0 || plan->frames < *fastest;
    *fastest = is_fastest ? plan->frames : *fastest;
    if (log->best.count == 0 || plan_compare(plan, &log->best) < 0) {
        log->best = *plan;
        note_plan(log, "Record", plan, gain);
    } else if (is_fastest) {
        note_plan(log, "Ignoring", plan, gain);
    }
}
