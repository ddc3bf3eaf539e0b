// A generator's bytes jump about, and a routine works out their new values from their old ones. The first
// test is made on whole frames. The second needs the code, which also gives the state after each single call,
// so it does not matter how seldom or how unevenly the game draws. A formula that fits those states settles
// it.
#include "workbench/rng/locate.h"

#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes_machine.h"
#include "movie/replay.h"

enum { ADDRESSES = 0x8000, REACH = RNG_BYTES_LIMIT - 1, SPAN = 2 * REACH + 1 };
enum {
    STATES_KEPT = 128,
    FEWEST_STATES = 4,
    ENOUGH_STEPS = 16,
    MOST_TRIED = 10,
    SETTING_UP = 4,
    MOST_SUSPECTS = 1024
};

// A byte that jumps about. Its neighbours are kept from REACH below it.
typedef struct {
    uint16_t address;
    uint32_t count;
    uint8_t states[STATES_KEPT][SPAN];
    uint16_t written[STATES_KEPT]; // a bit for each neighbour that the same call read and then wrote
    bool fed_back[STATES_KEPT];    // that call read this byte before it wrote it
    CodePlace writers[STATES_KEPT];
    uint64_t call; // of the last state

    // Its verdict.
    CodePlace stepper;
    uint32_t first; // the neighbours that are stepped with it
    uint32_t size;
    double likeness;
} Suspect;

typedef struct {
    uint8_t before[ADDRESSES];
    uint32_t changes[ADDRESSES];
    uint64_t steps[ADDRESSES][4]; // a bit for each difference that was seen
    Suspect *suspects;
    size_t count;
    Suspect *at[ADDRESSES];
    uint64_t read_in[ADDRESSES]; // the last call that read it before it wrote it
    uint64_t written_in[ADDRESSES];
    CallStack stack;
} Locator;

static bool note_changes(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result, (void)error;
    enum { STRETCH = 32 };
    Locator *locator = context;
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        const uint8_t *now = batch_row(&machine->batch, area->row);
        uint8_t *before = locator->before + area->address;
        for (uint32_t at = 0; at < area->size && area->address + at < ADDRESSES; at++) {
            if (at % STRETCH == 0 && at + STRETCH <= area->size &&
                memcmp(now + at, before + at, STRETCH) == 0) {
                at += STRETCH - 1;
            } else if (now[at] != before[at]) {
                const uint8_t step = (uint8_t)(now[at] - before[at]);
                locator->changes[area->address + at] += frame > 0;
                locator->steps[area->address + at][step / 64] |= (uint64_t)(frame > 0) << step % 64;
                before[at] = now[at];
            }
        }
    }
    return true;
}

static uint32_t count_steps(const Locator *locator, uint32_t address) {
    uint32_t steps = 0;
    for (size_t i = 0; i < COUNT_OF(locator->steps[address]); i++) {
        steps += (uint32_t)__builtin_popcountll(locator->steps[address][i]);
    }
    return steps;
}

static void choose_suspects(Locator *locator) {
    for (uint32_t address = 0; address < ADDRESSES && locator->count < MOST_SUSPECTS; address++) {
        const uint32_t steps = count_steps(locator, address);
        if (steps >= FEWEST_STATES && steps >= MIN(locator->changes[address] / 2, ENOUGH_STEPS)) {
            locator->at[address] = &locator->suspects[locator->count++];
            locator->at[address]->address = (uint16_t)address;
        }
    }
}

static void set_traps(void *context, NesTraps traps, size_t frame) {
    enum { FRAMES_A_REVIEW = 64 };
    const Locator *locator = context;
    if (frame % FRAMES_A_REVIEW != 0) {
        return;
    }
    memset(traps.addresses, 0, ADDRESSES);
    for (const Suspect *suspect = locator->suspects; suspect < locator->suspects + locator->count;
         suspect++) {
        for (int32_t at = MAX(suspect->address - REACH, 0);
             suspect->count < STATES_KEPT && at <= suspect->address + REACH; at++) {
            traps.addresses[at] |= TRAP_WRITE | TRAP_READ;
        }
    }
}

// The main loop never returns, so there each frame counts as a call.
static uint64_t call_number(const CallStack *stack, const CodeStep *step) {
    return (stack->depth > 0 ? stack->calls[stack->depth - 1].serial : 0) << 24 ^ (step->frame + 1);
}

static void take_state(const Locator *locator, Suspect *suspect, const CodeStep *step) {
    const uint32_t state = suspect->count - 1;
    for (uint32_t i = 0; i < SPAN; i++) {
        const uint32_t address = suspect->address + i - REACH;
        suspect->states[state][i] = machine_read(step->machine, 0, address);
        suspect->written[state] |=
            (uint16_t)((address < ADDRESSES && locator->written_in[address] == suspect->call &&
                        locator->read_in[address] == suspect->call)
                       << i);
    }
}

static void note_write(Locator *locator, const CodeStep *step, uint32_t address, uint64_t call) {
    const CallStack *stack = &locator->stack;
    Suspect *own = locator->at[address];
    locator->written_in[address] = call;
    if (own && own->call != call && own->count < STATES_KEPT) {
        own->call = call;
        own->fed_back[own->count] = locator->read_in[address] == call;
        own->writers[own->count++] =
            stack->depth > 0 ? stack->calls[stack->depth - 1].routine : step_place(step);
    }
    for (uint32_t near = address - MIN(address, REACH); near <= address + REACH && near < ADDRESSES; near++) {
        if (locator->at[near] && locator->at[near]->call == call) {
            take_state(locator, locator->at[near], step);
        }
    }
}

static bool take(void *context, const CodeStep *step) {
    Locator *locator = context;
    calls_before(&locator->stack, step);
    const uint64_t call = call_number(&locator->stack, step);
    for (const NesAccess *access = step->accesses; access < step->accesses + step->access_count; access++) {
        if (access->stack || access->address >= ADDRESSES) {
            continue;
        }
        if (access->write) {
            note_write(locator, step, access->address, call);
        } else if (locator->written_in[access->address] != call) {
            locator->read_in[access->address] = call;
        }
    }
    calls_after(&locator->stack, step);
    calls_clear_trap(step);
    return true;
}

static uint32_t count_fed_back(const Suspect *suspect, CodePlace writer) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < suspect->count; i++) {
        count += suspect->fed_back[i] && places_equal(suspect->writers[i], writer);
    }
    return count;
}

static bool moves_along(const Suspect *suspect, uint32_t neighbour) {
    uint32_t written = 0;
    uint32_t changed = 0;
    for (uint32_t i = 0; i < suspect->count; i++) {
        written +=
            places_equal(suspect->writers[i], suspect->stepper) && suspect->written[i] >> neighbour & 1;
        changed += i > 0 && suspect->states[i][neighbour] != suspect->states[i - 1][neighbour];
    }
    return changed > 0 && 4 * written >= count_fed_back(suspect, suspect->stepper);
}

// The likeness is the share of its states that come from one routine's feedback, times the share of its steps
// that differ.
static void judge(Suspect *suspect) {
    uint32_t most = 0;
    uint32_t different = 0;
    bool seen[256] = {0};
    for (uint32_t i = 0; i < suspect->count; i++) {
        const uint32_t count = count_fed_back(suspect, suspect->writers[i]);
        suspect->stepper = count > most ? suspect->writers[i] : suspect->stepper;
        most = MAX(most, count);
        const uint8_t step = (uint8_t)(suspect->states[i][REACH] - suspect->states[i - (i > 0)][REACH]);
        different += !seen[step];
        seen[step] = true;
    }
    if (most < FEWEST_STATES || 2 * most < suspect->count) {
        return;
    }
    uint32_t last = suspect->first = REACH;
    while (suspect->first > 0 && moves_along(suspect, suspect->first - 1)) {
        suspect->first--;
    }
    while (last + 1 < SPAN && moves_along(suspect, last + 1)) {
        last++;
    }
    suspect->size = last + 1 - suspect->first;
    suspect->likeness = (double)most / suspect->count * different / (suspect->count + ENOUGH_STEPS);
}

static int compare_suspects(const void *left, const void *right) {
    const Suspect *a = left;
    const Suspect *b = right;
    return a->likeness != b->likeness ? (a->likeness < b->likeness) - (a->likeness > b->likeness)
                                      : a->address - b->address;
}

// Among so many bytes, some fit a formula that is no generator: a counter, a short cycle, or a queue. These
// states are from single calls, so nearly all of them must fit.
static bool convinces(const Generator *generator, const RngSamples *samples, uint32_t most_draws) {
    size_t explained = 0;
    size_t fresh = 0;
    for (size_t i = 1; i < samples->count; i++) {
        size_t earlier = 0;
        while (samples->at[earlier] != samples->at[i]) {
            earlier++;
        }
        fresh += earlier == i;
        explained += identify_draws(generator, samples, i, most_draws) >= 0;
    }
    uint32_t unused_bits = 0;
    for (uint32_t bit = 0; generator->kind == GENERATOR_LINEAR && bit < generator->bits; bit++) {
        unused_bits += generator->step.columns[bit] == 0;
    }
    const bool counts = generator->kind == GENERATOR_LCG && generator->step.columns[0] == 1;
    return !counts && unused_bits < CHAR_BIT && 2 * fresh >= samples->count &&
           8 * (explained + SETTING_UP) >= 7 * samples->count;
}

static bool try_bytes(const Suspect *suspect, uint32_t first, uint32_t most_draws, RngPlace *place,
                      RngIdentity *identity, Error *error) {
    uint64_t states[STATES_KEPT] = {0};
    for (uint32_t i = 0; i < suspect->count; i++) {
        for (uint32_t byte = 0; byte < place->size; byte++) {
            states[i] = states[i] << 8 |
                        suspect->states[i][first + (place->big_endian ? byte : place->size - 1 - byte)];
        }
    }
    place->address = (uint16_t)(suspect->address + first - REACH);
    const RngSamples samples = {states, suspect->count, STATES_KEPT};
    const bool tried = identify_generator(&samples, 0, most_draws, identity, error);
    identity->found = tried && identity->found && convinces(&identity->generator, &samples, most_draws);
    return tried;
}

// A shift register with its bytes in the wrong order still fits, as a `linear` map.
static bool try_orders(const Suspect *suspect, uint32_t first, uint32_t most_draws, RngPlace *place,
                       RngIdentity *identity, Error *error) {
    if (!try_bytes(suspect, first, most_draws, place, identity, error)) {
        return false;
    }
    if (place->size == 1 || (identity->found && identity->generator.kind != GENERATOR_LINEAR)) {
        return true;
    }
    RngPlace reversed = *place;
    RngIdentity other;
    reversed.big_endian = true;
    const bool tried = try_bytes(suspect, first, most_draws, &reversed, &other, error);
    if (other.found && (!identity->found || other.generator.kind != GENERATOR_LINEAR)) {
        *place = reversed;
        *identity = other;
    }
    return tried;
}

// Tries all the bytes that are stepped together, and then fewer.
static bool try_suspect(const Suspect *suspect, uint32_t most_draws, RngPlace *place, RngIdentity *identity,
                        Error *error) {
    enum { USUAL_MOST_BYTES = 4 };
    for (uint32_t size = MIN(suspect->size, RNG_BYTES_LIMIT); size > 0;
         size = MIN(size - 1, USUAL_MOST_BYTES)) {
        for (uint32_t first = MAX(suspect->first, REACH + 1 - size);
             first <= REACH && first + size <= suspect->first + suspect->size; first++) {
            *place = (RngPlace){.size = size, .stepper = suspect->stepper};
            if (!try_orders(suspect, first, most_draws, place, identity, error) || identity->found) {
                return identity->found;
            }
        }
    }
    return true;
}

static bool try_suspects(Locator *locator, uint32_t most_draws, RngPlace *place, RngIdentity *identity,
                         Error *error) {
    const double least_likeness = 0.15;
    const double likely = 0.6;
    Suspect *suspects = locator->suspects;
    for (size_t i = 0; i < locator->count; i++) {
        judge(&suspects[i]);
    }
    qsort(suspects, locator->count, sizeof *suspects, compare_suspects);
    for (size_t i = 0; i < MIN(locator->count, MOST_TRIED) && suspects[i].likeness > least_likeness; i++) {
        if (!try_suspect(&suspects[i], most_draws, place, identity, error) || identity->found) {
            return identity->found;
        }
    }
    *place = (RngPlace){(uint16_t)(suspects->address + suspects->first - REACH),
                        suspects->likeness > likely ? MIN(suspects->size, RNG_BYTES_LIMIT) : 0, false,
                        suspects->stepper};
    error_set(error,
              place->size > 0
                  ? "no formula that `rng` knows fits these bytes; `disasm --range` shows the routine"
                  : "no byte of RAM behaves like a generator in this movie; try one in which luck matters");
    return true;
}

bool rng_locate(const Game *game, size_t frames, uint32_t most_draws, RngPlace *place, RngIdentity *identity,
                Error *error) {
    *identity = (RngIdentity){0};
    Locator *locator = memory_new(1, sizeof *locator, error);
    Suspect *suspects = locator ? memory_new(MOST_SUSPECTS, sizeof *suspects, error) : NULL;
    Machine *machine = suspects ? replay_open(&game->spec, error) : NULL;
    bool ok = machine && replay_run(machine, &game->movie, frames, note_changes, locator, error);
    if (ok) {
        locator->suspects = suspects;
        choose_suspects(locator);
        const CodeStepRun run = {
            .end_frame = frames, .take = take, .context = locator, .set_traps = set_traps};
        ok = steps_run(game, &run, error) && try_suspects(locator, most_draws, place, identity, error);
    }
    machine_close(machine);
    free(suspects);
    free(locator);
    return ok;
}
