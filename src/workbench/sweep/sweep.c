// The combinations go by in rounds. Threads take a round's pieces as they come and write each verdict in its
// own place, and the round is then read out in order. So memory does not grow with the sweep.
#include "workbench/sweep/sweep.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "expr/scope.h"
#include "machine/nes_machine.h"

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
    for (size_t i = 0; ok && i < COUNT_OF(flags); i++) {
        ok = add_alias(scope, flags[i][0], flags[i][1], error);
    }
    if (!ok) {
        expr_scope_free(scope);
    }
    return ok ? scope : NULL;
}

typedef enum { VERDICT_DROPPED, VERDICT_KEPT, VERDICT_STOPPED } Verdict;

typedef struct {
    Machine *machine;
    uint8_t *starts; // each lane's state before its call
    const uint8_t *lane_starts[LANES_LIMIT];
} Caller;

typedef struct {
    const Sweep *sweep;
    Caller *callers;
    uint32_t caller_count;
    bool listing;

    uint64_t first; // of the round
    uint32_t count;
    atomic_uint next;
    uint8_t *verdicts;
    int64_t *shown;
} Sweeper;

// Gives the lanes the next combinations after `places`, which it advances like an odometer.
static void set_lanes(const Settings *settings, const Caller *caller, uint64_t *places) {
    const Batch batch = caller->machine->batch;
    for (const Setting *setting = settings->items; setting < settings->items + settings->count; setting++) {
        for (uint32_t byte = 0; byte < setting->type.size; byte++) {
            batch_touch(&batch, setting->rows[byte]);
        }
    }
    for (uint32_t lane = 0; lane < batch.lanes; lane++) {
        uint8_t *start = caller->starts + (size_t)lane * batch.size;
        bool carry = true;
        for (size_t i = settings->count; i-- > 0;) {
            const Setting *setting = &settings->items[i];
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

static void judge_lanes(const Sweeper *sweeper, const Caller *caller, uint32_t at, LaneSet active,
                        LaneSet returned) {
    const Sweep *sweep = sweeper->sweep;
    const Batch *batch = &caller->machine->batch;
    int32_t registers[SWEEP_REGISTERS][LANES_LIMIT];
    ExprValue values[SWEEP_REGISTERS];
    for (size_t i = 0; i < SWEEP_REGISTERS; i++) {
        const uint8_t *row = batch_row(batch, nes_machine_register_row((NesRegister)i));
        for (uint32_t lane = 0; lane < batch->lanes; lane++) {
            registers[i][lane] = row[lane];
        }
        values[i] = (ExprValue){.lanes = registers[i]};
    }
    const ExprContext context = {
        .machine = caller->machine, .values = values, .lane_starts = caller->lane_starts};
    const LaneSet kept = sweep->keep ? returned & expr_test(sweep->keep, &context) : returned;
    FOR_EACH_LANE(lane, kept | (active & ~returned)) {
        sweeper->verdicts[at + lane] = kept >> lane & 1 ? VERDICT_KEPT : VERDICT_STOPPED;
    }
    for (size_t i = 0; kept != 0 && sweeper->listing && i < sweep->shown_count; i++) {
        FOR_EACH_LANE(lane, kept) {
            sweeper->shown[(at + lane) * sweep->shown_count + i] =
                expr_lane_number(sweep->shown[i], &context, lane);
        }
    }
}

static void run_pieces(void *context, uint32_t worker) {
    Sweeper *sweeper = context;
    const Sweep *sweep = sweeper->sweep;
    const Caller *caller = &sweeper->callers[worker];
    Batch *batch = &caller->machine->batch;
    for (uint32_t at = 0; (at = atomic_fetch_add(&sweeper->next, PIECE)) < sweeper->count;) {
        uint64_t places[SETTING_LIMIT];
        settings_places(sweep->settings, sweeper->first + at, places);
        for (const uint32_t end = MIN(at + PIECE, sweeper->count); at < end; at += batch->lanes) {
            const LaneSet active = lanes_first(MIN(end - at, batch->lanes));
            batch_reset(batch);
            set_lanes(sweep->settings, caller, places);
            judge_lanes(sweeper, caller, at, active,
                        nes_machine_call(caller->machine, sweep->routine, active, sweep->cycle_limit));
        }
    }
}

static void read_round(Sweeper *sweeper, SweepCounts *counts) {
    const Sweep *sweep = sweeper->sweep;
    for (uint32_t i = 0; i < sweeper->count; i++) {
        counts->stopped += sweeper->verdicts[i] == VERDICT_STOPPED;
        counts->kept += sweeper->verdicts[i] == VERDICT_KEPT;
        if (sweeper->listing && sweeper->verdicts[i] == VERDICT_KEPT) {
            sweeper->listing =
                sweep->found(sweep->context, sweeper->first + i, sweeper->shown + i * sweep->shown_count);
        }
    }
    counts->tried += sweeper->count;
}

static bool open_caller(const Sweep *sweep, Caller *caller, Error *error) {
    caller->machine = nes_machine_open(sweep->setup, sweep->lanes, error);
    if (!caller->machine) {
        return false;
    }
    Batch *batch = &caller->machine->batch;
    batch_fill(batch, sweep->state);
    caller->starts = memory_new(batch->lanes, batch->size, error);
    for (uint32_t lane = 0; caller->starts && lane < batch->lanes; lane++) {
        caller->lane_starts[lane] =
            memcpy(caller->starts + (size_t)lane * batch->size, sweep->state, batch->size);
    }
    return caller->starts != NULL;
}

static bool open_sweeper(Sweeper *sweeper, uint32_t threads, uint32_t round, Error *error) {
    const Sweep *sweep = sweeper->sweep;
    sweeper->callers = memory_new(threads, sizeof *sweeper->callers, error);
    sweeper->verdicts = memory_new(round, 1, error);
    sweeper->shown = memory_new(round * sweep->shown_count, sizeof *sweeper->shown, error);
    if (!sweeper->callers || !sweeper->verdicts || !sweeper->shown) {
        return false;
    }
    do {
        if (!open_caller(sweep, &sweeper->callers[sweeper->caller_count++], error)) {
            return false;
        }
    } while (sweeper->caller_count < threads);
    return true;
}

static void close_sweeper(const Sweeper *sweeper) {
    for (uint32_t i = 0; i < sweeper->caller_count; i++) {
        machine_close(sweeper->callers[i].machine);
        free(sweeper->callers[i].starts);
    }
    free(sweeper->callers);
    free(sweeper->verdicts);
    free(sweeper->shown);
}

bool sweep_run(const Sweep *sweep, SweepCounts *counts, Error *error) {
    *counts = (SweepCounts){0};
    if (!settings_combinations(sweep->settings, &counts->combinations, error)) {
        return false;
    }
    const uint32_t threads = (uint32_t)MIN(sweep->threads, (counts->combinations + PIECE - 1) / PIECE);
    const uint32_t round = threads * PIECES_PER_THREAD * PIECE;
    Sweeper sweeper = {.sweep = sweep, .listing = true};
    Threads *workers = open_sweeper(&sweeper, threads, round, error) ? threads_start(threads, error) : NULL;
    while (workers && counts->tried < counts->combinations) {
        sweeper.first = counts->tried;
        sweeper.count = (uint32_t)MIN(round, counts->combinations - counts->tried);
        sweeper.next = 0;
        memset(sweeper.verdicts, VERDICT_DROPPED, sweeper.count);
        threads_run(workers, run_pieces, &sweeper);
        read_round(&sweeper, counts);
        sweep->progress(sweep->context, counts);
    }
    threads_stop(workers);
    close_sweeper(&sweeper);
    return counts->tried == counts->combinations;
}
