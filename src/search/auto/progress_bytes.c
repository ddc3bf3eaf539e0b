#include "search/auto/progress_bytes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/explore/selection.h"

enum {
    NOVEL_WAYS = 4,
    OTHER_WAYS = 2,
    RANDOM_FRAMES = 240,
    SETTLING_FRAMES = 64,
    IDLE_FRAMES = 700,
    FRAMES_A_STEP = 8,       // of a count, at the least
    FRAMES_A_WRAP = 32,      // likewise, if it sometimes goes back
    FRAMES_A_REVERSAL = 200, // of a flag that goes back and forth
    MOST_REVERTING = 8,
    MOST_CLOCKS = 2,
    LEAST_FOCUS_STEPS = 5,
    NO_FOCUS = UINT32_MAX,
    GATES_A_WAY = 24,  // that are tried
    GATE_FRAMES = 480, // that the goal may take after the last step of a count
    LOW_VALUES = 3,    // that are tried for a count that falls

    LARGEST_STEP = 4,
    BYTES_OF_A_LOAD = 16, // that change seldom, and in one frame
    FEW_BYTES = 6,        // then each set of flags has cells of its own
};

struct ByteEvidence {
    uint32_t rises;
    uint32_t falls;
    uint32_t idle_changes;
    uint32_t leaps; // changes by more than a count's step
    uint32_t loads; // changes along with many other bytes
    uint16_t most;  // changes on one way
    uint8_t before; // its first change
    int8_t gate;    // the direction in which it leads to the goal, if it does
    bool is_spent;  // it falls, and without it the player cannot go the same ways
    bool is_tried;  // as a gate
};

void progress_bytes_free(ProgressBytes *progress) {
    free(progress->evidence);
    progress->evidence = NULL;
}

static bool note_play(ProgressBytes *progress, const Tracer *tracer, const RouteTrace *trace, Error *error) {
    uint32_t *crowds = memory_new((size_t)trace->frames + 1, sizeof *crowds, error);
    if (!crowds) {
        return false;
    }
    FOR_EACH_CHANGED_ROW(first, trace) {
        const uint32_t count =
            tracer->problem->roles[first->row] == ROLE_MEMORY ? trace->counts[first->row] : 0;
        for (uint32_t i = 0; count <= LARGEST_STEP && i < count; i++) {
            crowds[first[i].frame]++;
        }
    }
    for (uint32_t row = 0; row < tracer->pool->state_size; row++) {
        ByteEvidence *evidence = &progress->evidence[row];
        evidence->most = (uint16_t)MIN(MAX(evidence->most, trace->counts[row]), UINT16_MAX);
    }
    FOR_EACH_CHANGED_ROW(first, trace) {
        ByteEvidence *evidence = &progress->evidence[first->row];
        evidence->before = evidence->rises + evidence->falls == 0 ? first->before : evidence->before;
        for (const ByteChange *change = first; change < first + trace->counts[first->row]; change++) {
            evidence->rises += change->after > change->before;
            evidence->falls += change->after < change->before;
            evidence->leaps += abs(change->after - change->before) > LARGEST_STEP;
            evidence->loads += crowds[change->frame] >= BYTES_OF_A_LOAD;
        }
    }
    free(crowds);
    return true;
}

// Sets a count to other values just before its last step on the way, as if it had nearly run through.
static bool try_gate(ByteEvidence *evidence, Tracer *tracer, const RouteTrace *trace, const ByteChange *step,
                     Error *error) {
    const int8_t direction = step->after > step->before ? 1 : -1;
    const uint32_t count =
        direction > 0 ? MIN(LANES_LIMIT, UINT8_MAX - (uint32_t)step->before) : MIN(LOW_VALUES, step->before);
    Variation pokes[LANES_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        pokes[i] = (Variation){
            .pokes = true, .row = step->row, .value = (uint8_t)(direction > 0 ? step->before + 1 + i : i)};
    }
    RouteTrace until_step = *trace; // the pad is let go from there
    until_step.frames = step->frame;
    evidence->is_tried = true;
    const bool played =
        variations_play(tracer, &until_step, (VariationSpan){.from = step->frame - 1, .frames = GATE_FRAMES},
                        pokes, count, error);
    for (uint32_t i = 0; i < count; i++) {
        evidence->gate = (int8_t)(pokes[i].goal_at > 0 ? direction : evidence->gate);
    }
    return played;
}

// Plays at random from just before a count falls, with the count as it is and with none of it.
static bool try_without(ByteEvidence *evidence, Tracer *tracer, const RouteTrace *trace,
                        const ByteChange *step, Error *error) {
    enum { SCRIPTS = 16, FRAMES = 96 };
    Input scripts[SCRIPTS][FRAMES];
    Variation plays[SCRIPTS][2];
    for (uint32_t i = 0; i < SCRIPTS; i++) {
        random_inputs(tracer->problem, i, scripts[i], FRAMES);
        plays[i][0] = (Variation){.inputs = scripts[i]};
        plays[i][1] = (Variation){.inputs = scripts[i], .pokes = true, .row = step->row};
    }
    const VariationSpan span = {.from = step->frame - 1, .frames = FRAMES};
    const bool played = variations_play(tracer, trace, span, &plays[0][0], 2 * SCRIPTS, error);
    for (uint32_t i = 0; i < SCRIPTS; i++) {
        evidence->is_spent |= plays[i][0].path != plays[i][1].path;
    }
    return played;
}

static bool try_gates(ProgressBytes *progress, Tracer *tracer, const RouteTrace *trace, Error *error) {
    uint32_t tried = 0;
    FOR_EACH_CHANGED_ROW(first, trace) {
        ByteEvidence *evidence = &progress->evidence[first->row];
        const uint32_t count = trace->counts[first->row];
        bool is_count =
            tracer->problem->roles[first->row] == ROLE_MEMORY && count * FRAMES_A_STEP <= trace->frames;
        for (const ByteChange *change = first; change < first + count; change++) {
            is_count &= abs(change->after - change->before) <= LARGEST_STEP &&
                        (change->after > change->before) == (first->after > first->before);
        }
        if (is_count && !evidence->is_tried && !trace->reaches_goal && !tracer->pool->traits.slow &&
            tried++ < GATES_A_WAY &&
            !(try_gate(evidence, tracer, trace, &first[count - 1], error) &&
              (first->after > first->before || try_without(evidence, tracer, trace, first, error)))) {
            return false;
        }
    }
    return true;
}

// Follows the way to a cell, and goes on at random. Then it follows it again, and lets go of the pad.
static bool study_way(ProgressBytes *progress, Tracer *tracer, const Cell *cell, uint64_t seed,
                      Error *error) {
    const uint32_t size = tracer->pool->state_size;
    const uint32_t idle_from = cell->frames + SETTLING_FRAMES;
    Route way = {0};
    RouteTrace trace = {0};
    size_t capacity = cell->frames;
    uint32_t control = 0;
    bool studied = cell_route(cell, tracer->problem, &way, error) &&
                   memory_reserve(&way.inputs, &capacity, idle_from + IDLE_FRAMES, sizeof(Input), error);
    if (studied) {
        random_inputs(tracer->problem, seed, way.inputs + way.frames, RANDOM_FRAMES);
        studied = route_trace_play(&trace, tracer, way.inputs, way.frames, TRACE_NO_WATCH, error) &&
                  trace_first_control(tracer, &trace, &control, error) &&
                  route_trace_play(&trace, tracer, way.inputs, way.frames + RANDOM_FRAMES, control, error);
    }
    if (studied && control < way.frames) {
        // What changes just before a failure is part of dying.
        const uint32_t end =
            trace.frames < way.frames + RANDOM_FRAMES && !trace.reaches_goal ? way.frames : trace.frames;
        studied = end == trace.frames || route_trace_play(&trace, tracer, way.inputs, end, control, error);
        studied = studied && note_play(progress, tracer, &trace, error) &&
                  try_gates(progress, tracer, &trace, error);
        progress->control = control;
        progress->active_frames += end - control;
        memset(way.inputs + way.frames, 0, (SETTLING_FRAMES + IDLE_FRAMES) * sizeof(Input));
        studied = studied &&
                  route_trace_play(&trace, tracer, way.inputs, idle_from + IDLE_FRAMES, idle_from, error);
        progress->idle_frames += MAX(trace.frames, idle_from) - idle_from;
        for (uint32_t row = 0; studied && row < size; row++) {
            progress->evidence[row].idle_changes += trace.counts[row];
        }
    }
    route_trace_free(&trace);
    free(way.inputs);
    return studied;
}

// The latest novel cells show the rarest events, and a few others show what is usual.
static bool study_ways(ProgressBytes *progress, Tracer *tracer, const CellArchive *archive, Random *random,
                       Error *error) {
    bool studied = true;
    for (size_t i = archive->count, ways = 0; studied && i-- > 0 && ways < NOVEL_WAYS;) {
        Cell *cell = archive->cells[i];
        if (cell->novel) {
            cell->novel = false;
            ways++;
            studied = study_way(progress, tracer, cell, random_next(random), error);
        }
    }
    for (uint32_t ways = 0; studied && ways < OTHER_WAYS; ways++) {
        const Cell *cell = archive->cells[random_below(random, (uint32_t)archive->count)];
        studied = study_way(progress, tracer, cell, random_next(random), error);
    }
    return studied;
}

static bool classify(const ProgressBytes *progress, uint32_t row, ProgressByte *byte) {
    const ByteEvidence *evidence = &progress->evidence[row];
    const uint64_t changes = evidence->rises + evidence->falls;
    const uint64_t against = MIN(evidence->rises, evidence->falls);
    const bool is_clock =
        3 * evidence->idle_changes * progress->active_frames > changes * progress->idle_frames;
    if (evidence->gate != 0 && !is_clock) {
        *byte = (ProgressByte){.row = row, .direction = evidence->gate, .gates = true};
        return true;
    }
    if (changes == 0 || evidence->most > UINT8_MAX || evidence->loads * 2 > changes) {
        return false;
    }
    if (is_clock) {
        *byte = (ProgressByte){.row = row, .direction = 1, .is_clock = true};
        return progress->takes_clocks && evidence->falls * 8 <= changes && evidence->leaps * 4 <= changes &&
               changes * FRAMES_A_WRAP <= progress->active_frames;
    }
    *byte = (ProgressByte){.row = row, .before = evidence->before, .reverts = against * 8 > changes};
    if (byte->reverts) {
        return progress->takes_reverting && changes * FRAMES_A_REVERSAL <= progress->active_frames;
    }
    byte->is_spent = evidence->is_spent && against == 0 && evidence->leaps == 0 && evidence->most > 1;
    byte->direction = (int8_t)(evidence->most == 1 || evidence->leaps * 4 > changes ? 0
                               : evidence->rises > evidence->falls                  ? 1
                                                                                    : -1);
    return changes * (against > 0 ? FRAMES_A_WRAP : FRAMES_A_STEP) <= progress->active_frames;
}

// Of a byte that the user has named and that play has not explained, each value has cells of its own.
static ProgressByte named_byte(uint32_t row) {
    return (ProgressByte){.row = row, .reverts = true};
}

// With no gates known, the longest count that has only made small steps one way is the best guess at one.
static uint32_t choose_focus(const ProgressBytes *progress, const ProgressByte *bytes, uint32_t count) {
    uint32_t focus = NO_FOCUS;
    uint32_t longest = LEAST_FOCUS_STEPS - 1;
    for (const ProgressByte *byte = bytes; byte < bytes + count && progress->focuses; byte++) {
        const ByteEvidence *evidence = &progress->evidence[byte->row];
        if (byte->gates) {
            return NO_FOCUS;
        }
        if (byte->direction != 0 && evidence->leaps == 0 && MIN(evidence->rises, evidence->falls) == 0 &&
            evidence->most > longest) {
            longest = evidence->most;
            focus = byte->row;
        }
    }
    return focus;
}

bool progress_bytes_study(ProgressBytes *progress, Tracer *tracer, const CellArchive *archive, uint64_t seed,
                          bool *changed, Error *error) {
    const uint32_t size = tracer->pool->state_size;
    progress->evidence =
        progress->evidence ? progress->evidence : memory_new(size, sizeof(ByteEvidence), error);
    const bool studied =
        progress->evidence && study_ways(progress, tracer, archive, &(Random){random_mix(seed)}, error);
    uint32_t count = 0;
    uint32_t reverting = 0;
    uint32_t clocks = 0;
    bool has_falling_gate = false;
    for (uint32_t row = 0; studied && row < size; row++) {
        has_falling_gate |= progress->evidence[row].gate < 0;
    }
    // A count that is set too high may overrun a table, and reach the goal by accident.
    for (uint32_t row = 0; has_falling_gate && row < size; row++) {
        progress->evidence[row].gate = (int8_t)MIN(progress->evidence[row].gate, 0);
    }
    *changed = progress->has_gates = false;
    for (uint32_t row = 0; studied && row < size && count < PROGRESS_BYTE_LIMIT; row++) {
        ProgressByte byte;
        const bool is_found = tracer->problem->roles[row] == ROLE_MEMORY && classify(progress, row, &byte) &&
                              (!byte.reverts || reverting++ < MOST_REVERTING) &&
                              (!byte.is_clock || clocks++ < MOST_CLOCKS);
        if (is_found || (tracer->problem->progress && tracer->problem->progress[row])) {
            byte = is_found ? byte : named_byte(row);
            const ProgressByte *old = &progress->bytes[count];
            *changed |= count >= progress->count || old->row != row || old->direction != byte.direction ||
                        old->reverts != byte.reverts || old->gates != byte.gates ||
                        old->is_spent != byte.is_spent;
            progress->has_gates |= byte.gates;
            progress->bytes[count++] = byte;
        }
    }
    const uint32_t focus = choose_focus(progress, progress->bytes, count);
    *changed |= focus != progress->focus;
    progress->focus = focus;
    *changed |= count != progress->count;
    progress->count = count;
    return studied;
}

static void amend(WrapperInstance *instance, Evaluation *evaluation) {
    const ProgressBytes *progress = (const ProgressBytes *)instance->wrapper;
    const Batch *batch = &evaluation->machine->batch;
    int32_t measure[LANES_LIMIT] = {0};
    uint32_t counts[LANES_LIMIT] = {0};
    uint32_t flags[LANES_LIMIT] = {0};
    for (const ProgressByte *byte = progress->bytes; byte < progress->bytes + progress->count; byte++) {
        uint8_t values[LANES_LIMIT] = {0};
        memcpy(values, batch_row(batch, byte->row), batch->lanes);
        const uint32_t salt = (uint32_t)random_mix(byte->row + 1);
        const bool leads =
            progress->has_gates ? byte->gates : progress->focus == NO_FOCUS || byte->row == progress->focus;
        const bool is_kept =
            progress->has_gates && !byte->gates && byte->is_spent; // the more of it the better
        const bool is_flag = !byte->reverts && !is_kept && (!leads || byte->direction == 0);
        const int32_t step = is_kept ? 1 : leads * byte->direction;
        for (uint32_t lane = 0; is_flag && lane < LANES_LIMIT; lane++) {
            measure[lane] += leads && values[lane] != byte->before;
            flags[lane] += values[lane] * salt;
        }
        for (uint32_t lane = 0; !is_flag && lane < LANES_LIMIT; lane++) {
            measure[lane] += values[lane] * step;
            counts[lane] += values[lane] * salt;
        }
    }
    FOR_EACH_LANE(lane, evaluation->active) {
        const uint32_t zone = (uint32_t)evaluation->zone[lane];
        const uint64_t kind = random_mix((uint64_t)counts[lane] << 32 | (uint32_t)measure[lane]);
        const uint32_t variant = (uint32_t)random_mix(flags[lane]) &
                                 (progress->count <= FEW_BYTES ? UINT32_MAX : progress->variants);
        evaluation->carried[lane] =
            (CellNotes){{evaluation->score[lane], (uint16_t)kind, (uint16_t)random_mix(zone)}}.word;
        // While a level loads, its counts may be at their ends.
        const uint32_t depth = evaluation->depths ? evaluation->depths[lane] : evaluation->depth;
        evaluation->score[lane] = depth < progress->control ? INT16_MIN : measure[lane];
        evaluation->zone[lane] =
            (int32_t)(random_mix(kind + ((uint64_t)zone << 32 | variant)) & (INT32_MAX >> 1));
    }
}

Evaluator progress_bytes_open(ProgressBytes *progress, const SearchProblem *problem, uint32_t state_size) {
    *progress = (ProgressBytes){
        .wrapper = {.inner = &problem->evaluator, .amend = amend}, .focuses = true, .focus = NO_FOCUS};
    for (uint32_t row = 0; problem->progress && row < state_size && progress->count < PROGRESS_BYTE_LIMIT;
         row++) {
        if (problem->progress[row]) {
            progress->bytes[progress->count++] = named_byte(row);
        }
    }
    Evaluator evaluator = evaluator_wrap(&progress->wrapper);
    evaluator.has_position = true; // without x and y, its zones are the places
    return evaluator;
}
