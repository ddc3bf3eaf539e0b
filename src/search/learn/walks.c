#include "search/learn/walks.h"

#include "base/memory.h"

enum {
    WALKER_LIMIT = 16,
    LEG_FRAMES = 24,
    RELEASE_FRAMES = 6,
    TAP_FRAMES = 3,
    TAP_EVERY = 3,
    LIVE_LIMIT = 4096
};

typedef struct {
    uint32_t walkers;
    uint32_t legs; // played after the first in which there is control
    uint32_t starts;
    uint32_t pairs; // from each start
} WalkEffort;

static WalkEffort effort_for(const TrialRunner *runner) {
    return runner->traits.slow ? (WalkEffort){2, 4, 6, 1}
                               : (WalkEffort){WALKER_LIMIT, 8, WALK_START_LIMIT, 2};
}

bool walks_open(Walks *walks, TrialRunner *runner, const uint8_t *start, Input tap) {
    const uint32_t count = effort_for(runner).walkers;
    *walks = (Walks){.runner = runner,
                     .tap = tap,
                     .walkers = trials_alloc(runner, count, runner->size),
                     .ends = trials_alloc(runner, 2 * (size_t)count, runner->size)};
    for (size_t i = 0; walks->walkers && i < count; i++) {
        memcpy(walks->walkers + i * runner->size, start, runner->size);
    }
    return walks->walkers && walks->ends;
}

RowList walks_with_screen(const Walks *walks, RowList rows) {
    const MachineTraits *traits = &walks->runner->traits;
    const RowRange screen[] = {traits->scroll,
                               {traits->sprites.row, traits->sprites.count * traits->sprites.size}};
    RowList all = {
        trials_alloc(walks->runner, rows.count + screen[0].count + screen[1].count, sizeof *all.items),
        rows.count};
    if (all.items) {
        memcpy(all.items, rows.items, rows.count * sizeof *all.items);
        for (size_t part = 0; part < COUNT_OF(screen); part++) {
            for (uint32_t i = 0; i < screen[part].count; i++) {
                all.items[all.count++] = screen[part].first + i;
            }
        }
    }
    return all;
}

// Some moves need a button held for long, so every third script keeps to one choice.
static void write_script(TrialRunner *runner, size_t number, Input *script, uint32_t frames) {
    trials_random_inputs(runner, script, frames);
    for (uint32_t frame = 1; number % 3 == 0 && frame < frames; frame++) {
        script[frame] = script[0];
    }
}

// Each walker plays two scripts, and goes on from the first. Where the two end differently, the state that
// they began in is added to `kept`.
static void walk_leg(Walks *walks, uint8_t *kept, uint32_t *kept_count) {
    TrialRunner *runner = walks->runner;
    const size_t size = runner->size;
    const size_t count = effort_for(runner).walkers;
    Input scripts[2 * WALKER_LIMIT][LEG_FRAMES] = {0};
    TrialRun trials[2 * WALKER_LIMIT];
    const uint32_t leg = walks->frames / LEG_FRAMES;
    for (size_t i = 0; i < 2 * count; i++) {
        write_script(runner, i + leg, scripts[i],
                     LEG_FRAMES - (runner->traits.picture.count ? 0 : RELEASE_FRAMES));
        trials[i] = (TrialRun){
            .from = walks->walkers + i / 2 * size, .inputs = scripts[i], .to = walks->ends + i * size};
    }
    for (size_t i = 0; walks->tap && i < 2 * count; i++) {
        const bool taps = !(walks->playing >> i / 2 & 1) && (i / 2 + leg) % TAP_EVERY == 0;
        for (uint32_t frame = 0; taps && frame < TAP_FRAMES; frame++) {
            scripts[i][frame] = walks->tap;
        }
    }
    trials_play(runner, trials, 2 * count, LEG_FRAMES, (RowList){0});
    for (size_t i = 0; i < count; i++) {
        const uint8_t *end = walks->ends + 2 * i * size;
        if (trials_look_different(runner, end, end + size)) {
            memcpy(kept + (*kept_count)++ * size, walks->walkers + i * size, size);
            walks->playing |= 1U << i;
        }
        memcpy(walks->walkers + i * size, end, size);
    }
    walks->frames += LEG_FRAMES;
}

static bool find_live(Walks *walks, const uint8_t *states, uint32_t count) {
    TrialRunner *runner = walks->runner;
    uint8_t *varies = trials_alloc(runner, runner->size, 1);
    walks->live = (RowList){trials_alloc(runner, LIVE_LIMIT, sizeof *walks->live.items), 0};
    if (!varies || !walks->live.items) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *state = states + i * runner->size;
        for (uint32_t row = 0;
             (row = trials_next_difference(runner, walks->walkers, state, row)) < runner->size; row++) {
            varies[row] = true;
        }
    }
    for (uint32_t row = 0, address = 0; row < runner->size && walks->live.count < LIVE_LIMIT; row++) {
        if (varies[row] && machine_address(runner->machine, row, &address)) {
            walks->live.items[walks->live.count++] = row;
        }
    }
    return true;
}

static bool play_pairs(Walks *walks, uint32_t pairs) {
    TrialSeries *series = &walks->series;
    const RowList watched = walks_with_screen(walks, walks->live);
    if (!watched.items || !series_open(series, walks->runner, 2 * pairs, WALK_FRAMES, watched)) {
        return false;
    }
    for (uint32_t i = 0; i < series->count; i++) {
        series->trials[i].from = walks->starts[i / 2 * walks->start_count / pairs];
        write_script(walks->runner, i, series_script(series, i), WALK_FRAMES);
    }
    series_play(series, walks->runner);
    return true;
}

bool walks_take(Walks *walks, uint32_t patience) {
    TrialRunner *runner = walks->runner;
    const WalkEffort effort = effort_for(runner);
    uint8_t *kept = trials_alloc(runner, (size_t)(effort.legs + 1) * effort.walkers, runner->size);
    if (!kept) {
        return false;
    }
    uint32_t count = 0;
    walks->playing = 0;
    while (count == 0 && walks->frames <= patience) {
        walks->waited = walks->frames;
        walk_leg(walks, kept, &count);
    }
    for (uint32_t leg = 0; count > 0 && leg < effort.legs; leg++) {
        walk_leg(walks, kept, &count);
    }
    walks->start_count = count > 0 ? effort.starts : 0;
    for (size_t i = 0; i < walks->start_count; i++) {
        walks->starts[i] = kept + i * count / effort.starts * runner->size;
    }
    return count == 0 || (find_live(walks, kept, count) && play_pairs(walks, effort.starts * effort.pairs));
}
