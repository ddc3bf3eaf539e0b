#include "search/moves/move_log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"

bool move_log_open(MoveLog *log, const char *path, Error *error) {
    log->path = path;
    log->file = path ? fopen(path, "a") : NULL;
    return log->file || !path || FAIL(error, "%s: %s", path, strerror(errno));
}

void move_log_close(MoveLog *log) {
    if (log->file) {
        fclose(log->file); // every line has been flushed
        log->file = NULL;
    }
}

void move_log_note(MoveLog *log, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (log->show) {
        log->show(log->context, line);
    }
    if (log->file && (fprintf(log->file, "%s\n", line) < 0 || fflush(log->file) != 0)) {
        error_set(log->failure, "%s: the log is cut short: %s", log->path, strerror(errno));
        move_log_close(log);
    }
}

void move_log_begin_round(MoveLog *log, uint32_t round, uint32_t positions, MoveTotals leader) {
    log->best = (ShotPlan){0};
    memset(log->fastest, 0, sizeof log->fastest);
    move_log_note(log, "Move %u, from %u position%s: gain %d in %u frames so far", round, positions,
                  positions == 1 ? "" : "s", leader.gain, leader.frames);
}

static void note_plan(MoveLog *log, const char *kind, const ShotPlan *plan, int64_t gain) {
    Buffer shots = {0};
    for (uint32_t i = 0; i < plan->count; i++) {
        buffer_append_text(&shots, i ? "; then " : "");
        shot_describe(log->parameters, plan->shots[i], &shots);
    }
    const bool ends_level = plan->end == PLAN_ENDS_LEVEL;
    move_log_note(log, "  %s: gain %" PRId64 " in %u frames (%s), prospects %u, score %.4f%s", kind, gain,
                  plan->frames, buffer_text(&shots), ends_level ? 0 : plan->prospects, plan->score,
                  ends_level                       ? ", end of the level"
                  : plan->end == PLAN_REACHES_GOAL ? ", goal"
                                                   : "");
    buffer_free(&shots);
}

void move_log_offer(MoveLog *log, const ShotPlan *plan, int64_t gain) {
    if (!(log->show || log->file) || !plan->gains) {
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
