// The search over starting states. It goes in rounds: the threads mark a round's results in a bitmap, a chunk
// each at a time, and the caller's thread then reports them in order. Rounds start small, for a quick first
// result.
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"
#include "workbench/rng/find.h"
#include "workbench/rng/kernels/kernels.h"

enum {
    CHUNK = 1 << 14,
    LONGEST_ROUND = 1 << 26,
    COLUMN_BYTES_LIMIT = 8 << 20, // a thread's; a long scenario gets short blocks
    SEARCH_BITS_LIMIT = 40,
};

typedef struct {
    RngBatch batch;
    uint64_t *values;
} FindWorker;

typedef struct {
    const RngPlan *plan;
    RngKernel *kernel; // NULL to take one state at a time
    FindWorker *places;
    uint64_t *marks; // NULL if only the count is wanted
    uint64_t first;  // of this round
    uint32_t length;
    atomic_uint next;
    atomic_uint found;
} Search;

static uint32_t mark(const Search *search, uint64_t offset) {
    if (search->marks) {
        search->marks[offset / WORD_BITS] |= (uint64_t)1 << offset % WORD_BITS;
    }
    return 1;
}

static uint32_t try_block(const Search *search, const FindWorker *place, uint32_t offset) {
    const uint32_t length = MIN(place->batch.block, search->length - offset);
    const bool whole = search->kernel && length == place->batch.block;
    const int32_t kept =
        whole ? search->kernel(&place->batch, (uint32_t)(search->first + offset)) : RNG_KERNEL_STUCK;
    if (kept != RNG_KERNEL_STUCK) {
        for (int32_t i = 0; search->marks && i < kept; i++) {
            mark(search, place->batch.states[i] - search->first);
        }
        return (uint32_t)kept;
    }
    uint32_t found = 0;
    for (uint32_t i = offset; i < offset + length; i++) {
        found += rng_plan_passes(search->plan, place->values, &(uint64_t){search->first + i})
                     ? mark(search, i)
                     : 0;
    }
    return found;
}

static void work(void *context, uint32_t worker) {
    Search *search = context;
    const FindWorker *place = &search->places[worker];
    uint32_t found = 0;
    for (uint32_t start = 0; (start = atomic_fetch_add(&search->next, CHUNK)) < search->length;) {
        for (uint32_t offset = start; offset < MIN(start + CHUNK, search->length);
             offset += place->batch.block) {
            found += try_block(search, place, offset);
        }
    }
    atomic_fetch_add(&search->found, found);
}

static void report_round(Search *search, FindResults *findings) {
    uint32_t left = atomic_load(&search->found);
    findings->tried += search->length;
    findings->found += search->marks ? 0 : left;
    for (uint32_t word = 0; search->marks && left > 0; word++) {
        for (uint64_t *bits = &search->marks[word]; *bits != 0; *bits &= *bits - 1, left--) {
            const uint32_t offset = word * WORD_BITS + (uint32_t)__builtin_ctzll(*bits);
            if (!findings_add(findings, &(uint64_t){search->first + offset}, 1)) {
                findings->tried -= search->length - offset - 1;
                return;
            }
        }
    }
}

static bool open_worker(const Search *search, FindWorker *place, Error *error) {
    const RngPlan *plan = search->plan;
    RngBatch *batch = &place->batch;
    *batch = (RngBatch){.plan = plan, .block = RNG_BLOCK_LIMIT};
    while (batch->block > RNG_WIDEST_VECTOR &&
           plan->count * batch->block * sizeof(uint32_t) > COLUMN_BYTES_LIMIT) {
        batch->block /= 2;
    }
    place->values = rng_plan_values(plan, error);
    if (!place->values || !search->kernel) {
        return place->values != NULL;
    }
    batch->states = pages_new((plan->count + 1) * batch->block * sizeof(uint32_t), error);
    if (!batch->states) {
        return false;
    }
    batch->columns = batch->states + batch->block;
    for (size_t i = 0; i < plan->count * batch->block; i++) {
        batch->columns[i] = (uint32_t)plan->nodes[i / batch->block].number;
    }
    return true;
}

static void close_worker(FindWorker *place) {
    if (place->batch.states) {
        pages_free(place->batch.states,
                   (place->batch.plan->count + 1) * place->batch.block * sizeof(uint32_t));
    }
    free(place->values);
}

static RngKernel *choose_kernel(const Generator *generator, FindEngine engine) {
    if (engine == FIND_SCALAR || generator->bits > 32 || !is_power_of_two(generator->size)) {
        return NULL;
    }
    return engine == FIND_FASTEST ? rng_kernel_fastest() : rng_kernel_portable;
}

static void run_rounds(Search *search, Threads *workers, uint64_t left, FindResults *findings) {
    for (uint32_t length = CHUNK; left > 0 && !findings->stopped; length = MIN(2 * length, LONGEST_ROUND)) {
        search->length = (uint32_t)MIN(length, left);
        atomic_store(&search->next, 0);
        atomic_store(&search->found, 0);
        threads_run(workers, work, search);
        report_round(search, findings);
        search->first += search->length;
        left -= search->length;
    }
}

bool find_states(const RngPlan *plan, uint64_t first, uint64_t last, uint32_t threads, FindEngine engine,
                 FindResults *findings, Error *error) {
    if (first > last || bits_needed(last - first) > SEARCH_BITS_LIMIT) {
        return FAIL(error, "a search takes 1 to 2^%d states; give a range of them with --from and --to",
                    SEARCH_BITS_LIMIT);
    }
    const bool ordered = findings->visit || findings->limit > 0;
    Search search = {.plan = plan, .kernel = choose_kernel(&plan->graph->generator, engine), .first = first};
    bool ok =
        (search.places = memory_new(threads, sizeof *search.places, error)) &&
        (!ordered || (search.marks = memory_new(LONGEST_ROUND / WORD_BITS, sizeof *search.marks, error)));
    for (uint32_t i = 0; ok && i < threads; i++) {
        ok = open_worker(&search, &search.places[i], error);
    }
    Threads *workers = ok ? threads_start(threads, error) : NULL;
    ok = workers != NULL;
    if (ok) {
        run_rounds(&search, workers, last - first + 1, findings);
        threads_stop(workers);
    }
    for (uint32_t i = 0; search.places && i < threads; i++) {
        close_worker(&search.places[i]);
    }
    free(search.places);
    free(search.marks);
    return ok;
}
