// The combinations go by in rounds. Threads take a round's pieces as they come and write each outcome in its
// own place, and the round is then read out in order. So memory does not grow with the sweep.
#include "workbench/sweep/sweep.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "expr/scope.h"
#include "machine/nes_machine.h"
#include "search/pool.h"

enum { PIECE = 4 * LANES_LIMIT, PIECES_PER_THREAD = 128 };

// A symbol keeps its name; the register is then written in capitals.
static bool add_alias(ExprScope *scope, const char *name, const char *text, Error *error) {
    return scope_find(scope, span_of(name)) || expr_scope_add_formula(scope, name, text, error);
}

ExprScope *sweep_scope(const ExprScope *symbols, Error *error) {
    static const char *const flags[][2] = {
        {"carry", "P & 1"}, {"zero", "P >> 1 & 1"}, {"overflow", "P >> 6 & 1"}, {"negative", "P >> 7"}};
    ExprScope *scope = expr_scope_new(symbols, EXPR_MEMORY_AND_START, error);
    bool ok = scope != NULL;
    for (size_t i = 0; ok && i < SWEEP_REGISTERS; i++) {
        const char small[] = {(char)tolower(sweep_register_names[i][0]), '\0'};
        ok = expr_scope_add_value(scope, sweep_register_names[i], error) &&
             add_alias(scope, small, sweep_register_names[i], error);
    }
    ok = ok && expr_scope_add_value(scope, "PC", error) && add_alias(scope, "pc", "PC", error);
    for (size_t i = 0; ok && i < COUNT_OF(flags); i++) {
        ok = add_alias(scope, flags[i][0], flags[i][1], error);
    }
    if (!ok) {
        expr_scope_free(scope);
    }
    return ok ? scope : NULL;
}

typedef enum { CALL_DROPPED, CALL_KEPT, CALL_STOPPED } CallOutcome;

typedef struct {
    const SweepRequest *sweep;
    WorkerPool pool;
    uint8_t *state;
    uint8_t *starts; // for start(...): each lane's state before its call, worker by worker
    bool listing;

    uint64_t first; // of the round
    uint32_t count;
    atomic_uint next;
    uint8_t *outcomes;
    int64_t *shown;
} SweepRun;

// Gives the lanes the next combinations after `places`, which it advances like an odometer.
static void set_lanes(const SweepSettings *settings, const Batch batch, uint8_t *starts, uint64_t *places) {
    for (const SweepSetting *setting = settings->items; setting < settings->items + settings->count;
         setting++) {
        for (uint32_t byte = 0; byte < setting->type.size; byte++) {
            batch_touch(&batch, setting->rows[byte]);
        }
    }
    for (uint32_t lane = 0; lane < batch.lanes; lane++) {
        uint8_t *start = starts + (size_t)lane * batch.size;
        bool carry = true;
        for (size_t i = settings->count; i-- > 0;) {
            const SweepSetting *setting = &settings->items[i];
            uint64_t value = (uint64_t)setting_value(setting, places[i]);
            for (uint32_t byte = 0; byte < setting->type.size; byte++, value >>= 8) {
                start[setting->rows[byte]] = batch_row(&batch, setting->rows[byte])[lane] = (uint8_t)value;
            }
            if (carry) {
                carry = ++places[i] == setting->count;
                places[i] = carry ? 0 : places[i];
            }
        }
    }
}

static void evaluate_lanes(const SweepRun *sweeper, ExprContext context, uint32_t at, LaneSet active,
                           LaneSet returned) {
    const SweepRequest *sweep = sweeper->sweep;
    const Batch *batch = &context.machine->batch;
    int32_t registers[SWEEP_REGISTERS][LANES_LIMIT];
    int32_t pcs[LANES_LIMIT];
    ExprValue values[SWEEP_REGISTERS + 1] = {
        [SWEEP_REGISTERS] = {.lanes = sweep->routine->stop_count > 0 ? pcs : NULL}};
    for (uint32_t lane = 0; sweep->routine->stop_count > 0 && lane < batch->lanes; lane++) {
        pcs[lane] = nes_machine_pc(context.machine, lane);
    }
    for (size_t i = 0; i < SWEEP_REGISTERS; i++) {
        const uint8_t *row = batch_row(batch, nes_machine_register_row((NesRegister)i));
        for (uint32_t lane = 0; lane < batch->lanes; lane++) {
            registers[i][lane] = row[lane];
        }
        values[i] = (ExprValue){.lanes = registers[i]};
    }
    context.values = values;
    const LaneSet kept = sweep->keep ? returned & expr_test(sweep->keep, &context) : returned;
    FOR_EACH_LANE(lane, kept | (active & ~returned)) {
        sweeper->outcomes[at + lane] = kept >> lane & 1 ? CALL_KEPT : CALL_STOPPED;
    }
    for (size_t i = 0; kept != 0 && sweeper->listing && i < sweep->shown_count; i++) {
        FOR_EACH_LANE(lane, kept) {
            sweeper->shown[(at + lane) * sweep->shown_count + i] =
                expr_lane_number(sweep->shown[i], &context, lane);
        }
    }
}

static bool run_pieces(void *context, Worker *worker) {
    SweepRun *sweeper = context;
    const SweepRequest *sweep = sweeper->sweep;
    Batch *batch = &worker->machine->batch;
    uint8_t *starts = sweeper->starts + (size_t)worker->number * batch->lanes * batch->size;
    const uint8_t *lane_starts[LANES_LIMIT];
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        lane_starts[lane] = memcpy(starts + (size_t)lane * batch->size, sweeper->state, batch->size);
    }
    worker_rebase(worker, sweeper->state);
    for (uint32_t at = 0; (at = atomic_fetch_add(&sweeper->next, PIECE)) < sweeper->count;) {
        uint64_t places[SETTING_LIMIT];
        settings_places(sweep->settings, sweeper->first + at, places);
        for (const uint32_t end = MIN(at + PIECE, sweeper->count); at < end; at += batch->lanes) {
            const LaneSet active = lanes_first(MIN(end - at, batch->lanes));
            batch_reset(batch);
            set_lanes(sweep->settings, *batch, starts, places);
            const SweepRoutine *routine = sweep->routine;
            const LaneSet returned =
                nes_machine_call(worker->machine, routine->entry.address, active, sweep->cycle_limit);
            // A call that returns has passed by every stop. It has ended, but is not kept.
            const bool stops = routine->stop_count > 0;
            evaluate_lanes(sweeper, (ExprContext){.machine = worker->machine, .lane_starts = lane_starts}, at,
                           stops ? active & ~returned : active,
                           stops ? routine_stopped_lanes(routine, worker->machine, active) : returned);
        }
    }
    return true;
}

static void read_round(SweepRun *sweeper, SweepCounts *counts) {
    const SweepRequest *sweep = sweeper->sweep;
    for (uint32_t i = 0; i < sweeper->count; i++) {
        counts->stopped += sweeper->outcomes[i] == CALL_STOPPED;
        counts->kept += sweeper->outcomes[i] == CALL_KEPT;
        if (sweeper->listing && sweeper->outcomes[i] == CALL_KEPT) {
            sweeper->listing =
                sweep->found(sweep->context, sweeper->first + i, sweeper->shown + i * sweep->shown_count);
        }
    }
    counts->tried += sweeper->count;
}

static bool run_rounds(SweepRun *sweeper, SweepCounts *counts, Error *error) {
    const SweepRequest *sweep = sweeper->sweep;
    WorkerPool *pool = &sweeper->pool;
    const uint32_t round = pool->count * PIECES_PER_THREAD * PIECE;
    sweeper->state = memory_new(pool->state_size, 1, error);
    sweeper->starts = memory_new((size_t)pool->count * pool->lanes, pool->state_size, error);
    sweeper->outcomes = memory_new(round, 1, error);
    sweeper->shown = memory_new(round * sweep->shown_count, sizeof *sweeper->shown, error);
    if (!sweeper->state || !sweeper->starts || !sweeper->outcomes || !sweeper->shown) {
        return false;
    }
    batch_get(&sweep->start->batch, 0, sweeper->state);
    while (counts->tried < counts->combinations) {
        sweeper->first = counts->tried;
        sweeper->count = (uint32_t)MIN(round, counts->combinations - counts->tried);
        sweeper->next = 0;
        memset(sweeper->outcomes, CALL_DROPPED, sweeper->count);
        if (!pool_run(pool, run_pieces, sweeper, true, error)) {
            return false;
        }
        read_round(sweeper, counts);
        sweep->progress(sweep->context, counts);
    }
    return true;
}

bool sweep_run(const SweepRequest *sweep, SweepCounts *counts, Error *error) {
    *counts = (SweepCounts){0};
    if (!settings_combinations(sweep->settings, &counts->combinations, error)) {
        return false;
    }
    const SearchOptions options = {
        .threads = (uint32_t)MIN(sweep->threads, (counts->combinations + PIECE - 1) / PIECE),
        .lanes = sweep->lanes};
    SweepRun sweeper = {.sweep = sweep, .listing = true};
    MachineSpec spec = *sweep->spec;
    Rom rom = *spec.nes.rom;
    uint8_t *prg = memory_new(rom.prg_size, 1, error);
    if (!prg) {
        return false;
    }
    routine_plant_stops(sweep->routine, memcpy(prg, rom.prg, rom.prg_size));
    rom.prg = prg;
    spec.nes.rom = &rom;
    const bool done = pool_open(&sweeper.pool, &spec, &options, error) && run_rounds(&sweeper, counts, error);
    pool_close(&sweeper.pool);
    free(prg);
    free(sweeper.state);
    free(sweeper.starts);
    free(sweeper.outcomes);
    free(sweeper.shown);
    return done;
}
