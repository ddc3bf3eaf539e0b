#include "search/improve/deck.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MOST_MARKS = 256, FEWEST_MARKS = 4, MARK_BYTES = 2 << 20, LEAST_SPACING = 64 };

static uint32_t mark_count(const Deck *deck) {
    return MIN(MAX(MARK_BYTES / deck->machine->batch.size, FEWEST_MARKS), MOST_MARKS);
}

static uint8_t *mark_at(const Deck *deck, uint32_t number) {
    return deck->marks + (size_t)number * deck->machine->batch.size;
}

static Point evaluate_state(Deck *deck, uint32_t depth, uint16_t stage) {
    Evaluation evaluation = {.active = 1, .depth = depth, .stage = {stage}};
    evaluate_batch(&deck->problem->evaluator, deck->instance, deck->machine, &evaluation);
    return point_of(&deck->problem->evaluator, &evaluation, 0);
}

bool deck_open(Deck *deck, const SearchProblem *problem, uint32_t frames, Error *error) {
    *deck = (Deck){.problem = problem};
    deck->machine = machine_open(problem->spec, 1, error);
    if (!deck->machine) {
        return false;
    }
    deck->spacing = MAX(frames / mark_count(deck) + 1, LEAST_SPACING);
    deck->marks = memory_new(mark_count(deck), deck->machine->batch.size, error);
    deck->instance = problem->evaluator.open(problem->evaluator.context, deck->machine, error);
    if (!deck->marks || !deck->instance || !line_reserve(&deck->line, frames, error)) {
        return false;
    }
    memcpy(deck->marks, problem->start, deck->machine->batch.size);
    batch_fill(&deck->machine->batch, problem->start);
    deck->line.points[0] = evaluate_state(deck, 0, problem->start_stage);
    return true;
}

void deck_close(Deck *deck) {
    if (deck->instance) {
        deck->problem->evaluator.close(deck->instance);
    }
    machine_close(deck->machine);
    line_free(&deck->line);
    free(deck->marks);
    *deck = (Deck){0};
}

bool deck_step(Deck *deck, Input input, Error *error) {
    Line *line = &deck->line;
    if (!line_reserve(line, line->frames + 1, error)) {
        return false;
    }
    const bool crashed = machine_step(deck->machine, &input, 1).crashed & 1;
    Point point = evaluate_state(deck, line->frames + 1, line_end(line)->stage);
    point.failed |= crashed;
    point.goal &= !crashed;
    line->inputs[line->frames++] = input;
    line->points[line->frames] = point;
    if (line->frames % deck->spacing == 0 && line->frames / deck->spacing < mark_count(deck)) {
        batch_get(&deck->machine->batch, 0, mark_at(deck, line->frames / deck->spacing));
    }
    return true;
}

void deck_rewind(Deck *deck, uint32_t frames) {
    Line *line = &deck->line;
    assert(frames <= line->frames);
    if (frames == line->frames) {
        return;
    }
    const uint32_t mark = MIN(frames / deck->spacing, mark_count(deck) - 1);
    batch_fill(&deck->machine->batch, mark_at(deck, mark));
    for (uint32_t frame = mark * deck->spacing; frame < frames; frame++) {
        machine_step(deck->machine, &line->inputs[frame], 1);
    }
    line->frames = frames;
}

bool deck_load(Deck *deck, const Input *inputs, uint32_t frames, Error *error) {
    uint32_t same = 0;
    while (same < MIN(frames, deck->line.frames) && inputs[same] == deck->line.inputs[same]) {
        same++;
    }
    deck_rewind(deck, same);
    for (uint32_t frame = same; frame < frames; frame++) {
        if (!deck_step(deck, inputs[frame], error)) {
            return false;
        }
    }
    return true;
}
