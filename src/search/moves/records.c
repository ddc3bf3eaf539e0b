#include "search/moves/records.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void records_note(const Records *records, const char *format, ...) {
    if (records->log) {
        char line[1024];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line, sizeof line, format, arguments);
        va_end(arguments);
        records->log(records->context, line);
    }
}

void records_begin_round(Records *records, uint32_t round, uint32_t positions, Tally leader) {
    records->best = (Plan){0};
    memset(records->fastest, 0, sizeof records->fastest);
    records_note(records, "Move %u, from %u position%s: gain %d in %u frames so far", round, positions,
                 positions == 1 ? "" : "s", leader.gain, leader.frames);
}

static void note_plan(const Records *records, const char *kind, const Plan *plan, int64_t gain) {
    Buffer shots = {0};
    for (uint32_t i = 0; i < plan->count; i++) {
        buffer_append_text(&shots, i ? "; then " : "");
        shot_describe(records->parameters, plan->shots[i], &shots);
    }
    records_note(records, "  %s: gain %" PRId64 " in %u frames (%s), prospects %u, score %.4f%s", kind, gain,
                 plan->frames, buffer_text(&shots), plan->prospects, plan->score,
                 plan->finishes ? ", goal" : "");
    buffer_free(&shots);
}

void records_offer(Records *records, const Plan *plan, int64_t gain) {
    if (!records->log || !plan->gains) {
        return;
    }
    uint32_t *fastest = &records->fastest[MIN(MAX(gain, 0), RECORD_GAINS - 1)];
    const bool is_fastest = *fastest == 0 || plan->frames < *fastest;
    *fastest = is_fastest ? plan->frames : *fastest;
    if (records->best.count == 0 || plan_compare(plan, &records->best) < 0) {
        records->best = *plan;
        note_plan(records, "Record", plan, gain);
    } else if (is_fastest) {
        note_plan(records, "Ignoring", plan, gain);
    }
}
