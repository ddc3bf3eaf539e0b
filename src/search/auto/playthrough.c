#include "search/auto/playthrough.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

void playthrough_free(Playthrough *playthrough) {
    buffer_free(&playthrough->inputs);
    buffer_free(&playthrough->entries);
    *playthrough = (Playthrough){0};
}

bool playthrough_cut(Playthrough *copy, const Playthrough *whole, uint32_t entry, Error *error) {
    Playthrough part = {.last = *playthrough_entry(whole, entry)};
    buffer_append(&part.inputs, whole->inputs.data, part.last.frame * sizeof(Input));
    buffer_append(&part.entries, whole->entries.data, (entry + 1) * sizeof(LevelEntry));
    playthrough_free(copy);
    *copy = part;
    return buffer_ok(&part.inputs, error) && buffer_ok(&part.entries, error);
}

uint32_t playthrough_find(const Playthrough *playthrough, int32_t level) {
    uint32_t index = 0;
    while (index < playthrough_levels(playthrough) && playthrough_entry(playthrough, index)->level != level) {
        index++;
    }
    return index;
}

static bool seek(const Playthrough *playthrough, Tracer *tracer, uint32_t frame, Error *error) {
    if (!greenzone_load(&tracer->greenzone, playthrough_inputs(playthrough), frame, error)) {
        return false;
    }
    greenzone_seek(&tracer->greenzone, frame);
    return true;
}

static void note_frame(Playthrough *playthrough, const Evaluation *evaluation) {
    const bool has_changed =
        playthrough->entries.size == 0 || evaluation->level[0] != playthrough->last.level;
    playthrough->last =
        (LevelEntry){evaluation->depth, evaluation->level[0], evaluation->score[0], evaluation->stage[0]};
    playthrough->reaches_goal = evaluation->goal;
    if (has_changed && !playthrough->reaches_goal &&
        playthrough_find(playthrough, evaluation->level[0]) == playthrough_levels(playthrough)) {
        buffer_append(&playthrough->entries, &playthrough->last, sizeof playthrough->last);
    }
}

bool playthrough_extend(Playthrough *playthrough, Tracer *tracer, const Input *inputs, uint32_t frames,
                        Error *error) {
    const bool is_empty = playthrough->entries.size == 0;
    Evaluation evaluation = {.active = 1,
                             .depth = playthrough->last.frame,
                             .stage = {is_empty ? tracer->problem->start_stage : playthrough->last.stage}};
    if (!seek(playthrough, tracer, evaluation.depth, error)) {
        return false;
    }
    if (is_empty) {
        worker_evaluate(&tracer->greenzone.worker, (StepResult){0}, &evaluation);
        note_frame(playthrough, &evaluation);
    }
    for (const Input *input = inputs; input < inputs + frames && !playthrough->reaches_goal; input++) {
        evaluation.depth++;
        if (!greenzone_step(&tracer->greenzone, *input, &evaluation, error)) {
            return false;
        }
        if (evaluation.failed) {
            break;
        }
        buffer_append(&playthrough->inputs, input, sizeof *input);
        note_frame(playthrough, &evaluation);
        tracer->run->result->steps++;
    }
    return buffer_ok(&playthrough->inputs, error) && buffer_ok(&playthrough->entries, error);
}

bool playthrough_route(const Playthrough *playthrough, Route *route, Error *error) {
    const LevelEntry *last = &playthrough->last;
    *route = (Route){.inputs = memory_new(last->frame, sizeof(Input), error),
                     .frames = last->frame,
                     .stage = last->stage,
                     .score = last->score};
    if (route->inputs && last->frame > 0) {
        memcpy(route->inputs, playthrough_inputs(playthrough), last->frame * sizeof(Input));
    }
    return route->inputs != NULL;
}

bool levels_include(const Buffer *levels, int32_t level) {
    bool found = false;
    for (size_t i = 0; i < levels->size / sizeof level; i++) {
        found |= ((const int32_t *)levels->data)[i] == level;
    }
    return found;
}

static void amend(WrapperInstance *instance, Evaluation *evaluation) {
    const LevelProblem *level = (const LevelProblem *)instance->wrapper;
    FOR_EACH_LANE(lane, evaluation->active) {
        const int32_t value = evaluation->level[lane];
        if (value != level->own) {
            evaluation->goal |= (LaneSet)!levels_include(&level->known, value) << lane;
            evaluation->zone[lane] ^= (int32_t)(uint32_t)random_mix((uint32_t)value + 1ULL);
        }
    }
}

bool level_problem_open(LevelProblem *level, Tracer *tracer, const Playthrough *playthrough, uint32_t entry,
                        const Buffer *joined, Error *error) {
    const SearchProblem *whole = tracer->problem;
    const LevelEntry *start = playthrough_entry(playthrough, entry);
    *level =
        (LevelProblem){.wrapper = {.inner = &whole->evaluator, .first_depth = start->frame, .amend = amend},
                       .own = start->level,
                       .start = memory_new(tracer->pool->state_size, 1, error),
                       .problem = *whole};
    buffer_append(&level->known, joined->data, joined->size);
    for (uint32_t i = 0; i <= entry; i++) {
        buffer_append(&level->known, &playthrough_entry(playthrough, i)->level, sizeof level->own);
    }
    if (!level->start || !buffer_ok(&level->known, error) ||
        !seek(playthrough, tracer, start->frame, error)) {
        return false;
    }
    SearchProblem *problem = &level->problem;
    problem->start = memcpy(level->start, greenzone_state(&tracer->greenzone), tracer->pool->state_size);
    problem->start_stage = start->stage;
    problem->reference = NULL;
    problem->reference_frames = 0;
    if (whole->evaluator.has_levels) {
        problem->evaluator = evaluator_wrap(&level->wrapper);
        problem->max_frames =
            whole->max_frames > 0 ? MAX(whole->max_frames, start->frame + 1) - start->frame : 0;
        problem->coast = 0;
    }
    return true;
}

void level_problem_close(LevelProblem *level) {
    buffer_free(&level->known);
    free(level->start);
}
