#include "search/moves/team.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"
#include "machine/libretro_machine.h"
#include "search/moves/pilot.h"
#include "search/strategies.h"

// More flights in the air make fuller queues, until they no longer fit the processor's cache.
enum { FLIGHTS_A_LANE = 128, FEWEST_FLIGHTS = 8, FRAMES_BETWEEN_LOOKS = 16 };

// What a pilot needs besides its flights, in states for each lane: the batch, and the stash's tables and
// mark.
enum { STATES_A_LANE = 2, STATES_A_PILOT = 8 };

struct Team {
    Threads *workers;
    Pilot **pilots;
    uint32_t count;
    uint32_t capacity; // of each pilot

    const Sweep *sweep;
    const TeamWatch *watch;
    atomic_size_t next_trial;
    atomic_uint_least64_t steps;
    atomic_bool stopped;
};

// Sets the number of pilots and their capacity. Memory comes before the number of threads asked for.
static bool size_team(Team *team, const Batch *batch, const SearchOptions *options, Error *error) {
    const uint64_t states = search_budget(options) / 2 / batch->size;
    const uint64_t fixed = STATES_A_PILOT + STATES_A_LANE * batch->lanes;
    const uint64_t least = fixed + MAX(FEWEST_FLIGHTS, 2 * batch->lanes);
    if (states < least) {
        return FAIL(error, "this game's states are too large for so little memory; raise --memory");
    }
    team->count = (uint32_t)MIN(options->threads ? options->threads : system_cores(), states / least);
    team->capacity = (uint32_t)MIN(states / team->count - fixed, FLIGHTS_A_LANE * MAX(batch->lanes, 2));
    return true;
}

static bool hire(Team *team, const Move *move, const MachineSpec *spec, const SearchOptions *options,
                 Error *error) {
    Machine *first = machine_open(spec, options->lanes, error);
    if (first && size_team(team, &first->batch, options, error)) {
        team->pilots = memory_new(team->count, sizeof(Pilot *), error);
    }
    if (!team->pilots) {
        machine_close(first);
        return false;
    }
    for (uint32_t i = 0; i < team->count; i++) {
        Machine *machine = i == 0 ? first : machine_open(spec, options->lanes, error);
        team->pilots[i] = pilot_open(move, machine, team->capacity, error);
        if (!team->pilots[i]) {
            return false;
        }
    }
    team->workers = threads_start(team->count, error);
    return team->workers != NULL;
}

Team *team_open(const Move *move, const MachineSpec *spec, const SearchOptions *options, Error *error) {
    Team *team = memory_new(1, sizeof *team, error);
    if (team && !hire(team, move, spec, options, error)) {
        team_close(team);
        return NULL;
    }
    return team;
}

void team_close(Team *team) {
    if (!team) {
        return;
    }
    threads_stop(team->workers);
    for (uint32_t i = 0; team->pilots && i < team->count; i++) {
        pilot_close(team->pilots[i]);
    }
    free(team->pilots);
    free(team);
}

size_t team_capacity(const Team *team) {
    return (size_t)team->count * team->capacity;
}

Machine *team_machine(const Team *team) {
    return pilot_machine(team->pilots[0]);
}

// A share is large, so that its shots have much in common, but leaves the other threads as much to do.
static uint32_t share_size(const Team *team) {
    const size_t even = (team->sweep->count - 1) / team->count + 1;
    const size_t shares = (even - 1) / (team->capacity / 4) + 1;
    return (uint32_t)((even - 1) / shares + 1);
}

// Returns false if no trial is left.
static bool take_share(Team *team, Pilot *pilot, uint32_t share) {
    const size_t first = atomic_fetch_add(&team->next_trial, share);
    if (first >= team->sweep->count) {
        return false;
    }
    pilot_add(pilot, first, (uint32_t)MIN(share, team->sweep->count - first));
    return true;
}

static void work(void *context, uint32_t worker) {
    Team *team = context;
    Pilot *pilot = team->pilots[worker];
    const TeamWatch *watch = team->watch;
    const uint32_t share = share_size(team);
    pilot_begin(pilot, team->sweep);
    for (bool more = true, busy = true; (more || busy) && !team->stopped;) {
        if (more && pilot_room(pilot) >= share) {
            more = take_share(team, pilot, share);
        }
        const uint64_t before = pilot_steps(pilot);
        busy = true;
        for (uint32_t frame = 0; busy && frame < FRAMES_BETWEEN_LOOKS; frame++) {
            busy = pilot_advance(pilot);
        }
        team->steps += pilot_steps(pilot) - before;
        if (watch && worker == 0) {
            watch->show(watch->context, team->steps);
        }
        if (watch && !watch->go_on(watch->context)) {
            team->stopped = true;
        }
    }
}

bool team_sweep(Team *team, const Sweep *sweep, const TeamWatch *watch) {
    team->sweep = sweep;
    team->watch = watch;
    team->next_trial = 0;
    team->stopped = false;
    if (sweep->count == 1) {
        work(team, 0);
    } else if (sweep->count > 1) {
        threads_run(team->workers, work, team);
    }
    return !team->stopped;
}

void team_report(const Team *team, SearchResult *result) {
    result->steps = team->steps;
    result->threads = team->count;
    result->lanes = team_machine(team)->batch.lanes;
    result->work = (MachineWork){0};
    for (uint32_t i = 0; i < team->count; i++) {
        const Machine *machine = pilot_machine(team->pilots[i]);
        result->work.instructions += machine->work.instructions;
        result->work.lane_instructions += machine->work.lane_instructions;
        if (libretro_machine_failure(machine)) {
            error_set(&result->crash, "%s", libretro_machine_failure(machine));
        }
    }
}
