#include "workbench/rng/users.h"

#include <stdlib.h>

#include "base/memory.h"
#include "movie/replay.h"

typedef struct {
    const RngPlace *place;
    RngUsers *users;
    RngSamples *samples;
    CallStack stack;
    uint64_t counted_call;
} Finder;

static void count_use(RngUsers *users, RngUser user) {
    size_t i = 0;
    while (i < users->count &&
           !(users->items[i].use == user.use && places_equal(users->items[i].place, user.place))) {
        i++;
    }
    if (i == users->count && i < RNG_USERS_LIMIT) {
        users->items[users->count++] = user;
    }
    if (i < users->count) {
        users->items[i].count++;
    }
}

static void note_use(Finder *finder, const CodeStep *step, bool writes) {
    const CallStack *stack = &finder->stack;
    const ActiveCall *call = stack->depth > 0 ? &stack->calls[stack->depth - 1] : NULL;
    if (!call || call->entered || !places_equal(call->routine, finder->place->stepper)) {
        count_use(finder->users, (RngUser){writes ? RNG_WRITES : RNG_READS, step_place(step),
                                           call ? call->routine : step_place(step), 0, step->frame});
    } else if (writes && finder->counted_call != call->serial) {
        finder->counted_call = call->serial;
        count_use(finder->users, (RngUser){RNG_DRAWS, call->site,
                                           stack->depth > 1 ? call[-1].routine : call->site, 0, step->frame});
    }
}

static bool take(void *context, const CodeStep *step) {
    Finder *finder = context;
    const NesAccess *access = step_operand(step);
    calls_before(&finder->stack, step);
    if (access && (uint32_t)(access->address - finder->place->address) < finder->place->size) {
        note_use(finder, step, access->write);
    }
    calls_after(&finder->stack, step);
    calls_clear_trap(step);
    return true;
}

static void set_traps(void *context, NesTraps traps, size_t frame) {
    (void)frame;
    const Finder *finder = context;
    memset(traps.addresses + finder->place->address, TRAP_READ | TRAP_WRITE, finder->place->size);
}

static bool take_sample(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)frame, (void)result;
    const Finder *finder = context;
    const RngPlace *place = finder->place;
    uint64_t state = 0;
    for (uint32_t byte = 0; byte < place->size; byte++) {
        state =
            state << 8 |
            machine_read(machine, 0, place->address + (place->big_endian ? byte : place->size - 1 - byte));
    }
    return rng_samples_add(finder->samples, state, error);
}

static int compare_users(const void *left, const void *right) {
    const RngUser *a = left;
    const RngUser *b = right;
    return a->use != b->use       ? (int)a->use - (int)b->use
           : a->count != b->count ? (a->count < b->count ? 1 : -1)
                                  : a->place.address - b->place.address;
}

bool rng_find_users(const Game *game, size_t frames, const RngPlace *place, RngUsers *users,
                    RngSamples *samples, Error *error) {
    users->count = 0;
    Finder finder = {place, users, samples, .counted_call = 0};
    const CodeStepRun run = {.end_frame = frames, .take = take, .context = &finder, .set_traps = set_traps};
    Machine *machine = replay_open(&game->spec, error);
    const bool found = machine && replay_run(machine, &game->movie, frames, take_sample, &finder, error) &&
                       steps_run(game, &run, error);
    machine_close(machine);
    qsort(users->items, users->count, sizeof *users->items, compare_users);
    return found;
}
