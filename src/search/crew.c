#include "search/crew.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "machine/libretro_machine.h"

enum { CREW_SHARE = 10 };                              // of the memory
enum { HAND_BYTES = 256 << 10, HAND_BYTES_A_ROW = 8 }; // what a hand touches besides its lanes

static bool open_machine(Hand *hand, const SearchProblem *problem, uint32_t lanes, Error *error) {
    hand->problem = problem;
    hand->machine =
        (problem->open_machine ? problem->open_machine : machine_open)(problem->spec, lanes, error);
    return hand->machine != NULL;
}

static bool equip(Hand *hand, const uint8_t *roles, Error *error) {
    const Judge *judge = &hand->problem->judge;
    const uint32_t size = hand->machine->batch.size;
    hand->keyer = keyer_open(roles, size, hand->machine->stack_pointer_row, error);
    if (!hand->keyer || !changes_create(&hand->changes, size, error)) {
        return false;
    }
    hand->seat = judge->open(judge->context, hand->machine, error);
    return hand->seat != NULL;
}

bool crew_open(Crew *crew, const SearchProblem *problem, const SearchOptions *options, Error *error) {
    const uint32_t asked = MIN(options->threads ? options->threads : system_cores(), WORKERS_LIMIT);
    const bool serial = problem->spec->libretro;
    const uint32_t lanes = serial && options->lanes == 0 ? LIBRETRO_LANES : options->lanes;
    *crew = (Crew){.hands = memory_new(asked, sizeof *crew->hands, error), .serial = serial};
    if (!crew->hands || !open_machine(crew->hands, problem, lanes, error)) {
        return false;
    }
    const Machine *first = crew->hands->machine;
    crew->lanes = first->batch.lanes;
    crew->state_size = first->batch.size;
    const uint64_t fitting = options->memory / CREW_SHARE /
                             (HAND_BYTES + (uint64_t)crew->state_size * (crew->lanes + HAND_BYTES_A_ROW));
    crew->count = (uint32_t)MIN(asked, MAX(fitting, 1));
    if (!problem->roles) {
        crew->roles = memory_new(crew->state_size, 1, error);
        if (!crew->roles || !machine_roles(first, problem->start, crew->roles, error)) {
            return false;
        }
    }
    for (uint32_t n = 0; n < crew->count; n++) {
        Hand *hand = &crew->hands[n];
        hand->number = n;
        if ((n > 0 && !open_machine(hand, problem, lanes, error)) ||
            !equip(hand, problem->roles ? problem->roles : crew->roles, error)) {
            return false;
        }
    }
    crew->workers = workers_start(crew->count, error);
    return crew->workers != NULL;
}

void crew_close(Crew *crew) {
    workers_stop(crew->workers);
    for (Hand *hand = crew->hands; hand && hand < crew->hands + crew->count && hand->machine; hand++) {
        if (hand->seat) {
            hand->problem->judge.close(hand->seat);
        }
        keyer_close(hand->keyer);
        changes_destroy(&hand->changes);
        machine_close(hand->machine);
    }
    free(crew->hands);
    free(crew->roles);
    *crew = (Crew){0};
}

void crew_describe(const Crew *crew, SearchResult *result) {
    result->threads = crew->count;
    result->lanes = crew->lanes;
    for (const Hand *hand = crew->hands; hand < crew->hands + crew->count; hand++) {
        result->work.instructions += hand->machine->work.instructions;
        result->work.lane_instructions += hand->machine->work.lane_instructions;
        if (hand->lost > 0) {
            error_set(&result->crash, "%s", libretro_machine_failure(hand->machine));
        }
    }
}

uint64_t crew_steps(const Crew *crew) {
    uint64_t steps = 0;
    for (uint32_t n = 0; n < crew->count; n++) {
        steps += crew->hands[n].steps;
    }
    return steps;
}

uint32_t crew_bite(const Crew *crew, size_t left) {
    uint32_t bite = crew->lanes;
    while (crew->serial && bite > 1 && (size_t)bite * 2 * (crew->count - 1) > left) {
        bite /= 2;
    }
    return bite;
}

typedef struct {
    Crew *crew;
    HandJob *job;
    void *context;
} Errand;

static void run_errand(void *context, uint32_t worker) {
    const Errand *errand = context;
    Hand *hand = &errand->crew->hands[worker];
    hand->failed = !errand->job(errand->context, hand);
}

bool crew_run(Crew *crew, HandJob *job, void *context, bool at_once, Error *error) {
    Errand errand = {crew, job, context};
    at_once = at_once && crew->count > 1;
    if (at_once) {
        workers_run(crew->workers, run_errand, &errand);
    }
    for (uint32_t n = 0; n < crew->count; n++) {
        if (!at_once) {
            run_errand(&errand, n);
        }
        if (crew->hands[n].failed) {
            *error = crew->hands[n].error;
            return false;
        }
    }
    return true;
}

StepResult hand_run(Hand *hand, const Input *inputs, LaneSet active) {
    StepResult result = machine_step(hand->machine, inputs, active);
    result.crashed &= active;
    hand->steps += lanes_count(active);
    hand->lost += result.crashed && libretro_machine_failure(hand->machine) ? lanes_count(result.crashed) : 0;
    return result;
}

LaneSet hand_judge(Hand *hand, StepResult result, Ruling *ruling) {
    judge_batch(&hand->problem->judge, hand->seat, hand->machine, ruling);
    ruling->failed |= result.crashed;
    ruling->goal &= ~result.crashed;
    return result.polled;
}

LaneSet hand_step(Hand *hand, const Input *inputs, Ruling *ruling) {
    return hand_judge(hand, hand_run(hand, inputs, ruling->active), ruling);
}

void hand_judge_start(Hand *hand, Ruling *ruling) {
    const SearchProblem *problem = hand->problem;
    hand_rebase(hand, problem->start);
    *ruling = (Ruling){.active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    judge_batch(&problem->judge, hand->seat, hand->machine, ruling);
}

void hand_rebase(Hand *hand, const uint8_t *base) {
    batch_fill(&hand->machine->batch, base);
    keyer_rebase(hand->keyer, base);
}

void hand_hash(Hand *hand, const Ruling *ruling, uint64_t *keys) {
    const Batch *batch = &hand->machine->batch;
    changes_find(&hand->changes, batch, ruling->active);
    keyer_hash(hand->keyer, batch, &hand->changes, ruling->active, keys);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        keys[lane] += ruling->stage[lane] * 0x9E3779B97F4A7C15U;
    }
}
