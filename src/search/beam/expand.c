// Steps the frontier. The workers take a few parents at a time.
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/beam/jobs.h"

// Whole batches, but for the last slice.
static size_t whole_chunks(const Beam *beam, size_t parents) {
    return parents < beam->parents ? parents / LANES_LIMIT * LANES_LIMIT : parents;
}

static size_t parents_done(const JobSlice *slice) {
    return whole_chunks(slice->beam, slice_end(slice, slice->beam->parents));
}

// A narrow beam has smaller chunks, so that each worker gets as many as the others.
static uint32_t even_chunk(const Beam *beam, size_t left) {
    enum { LEAST_BATCHES = 2 }; // in a chunk
    const uint32_t lanes = beam->pool->lanes;
    const uint32_t workers = beam->pool->count;
    const uint32_t chunks = MAX((beam->parents + lanes * workers - 1) / (lanes * workers), 1) * workers;
    const uint32_t least = MAX(LEAST_BATCHES * lanes / beam->problem->input_count, 1);
    const uint32_t most = pool_chunk(beam->pool, left);
    return workers > 1 ? MIN(MAX((beam->parents + chunks - 1) / chunks, least), most) : most;
}

// While much is left a worker takes several chunks in a row, so that what it asks for ahead of time is its
// own.
static size_t next_claim(const Beam *beam, size_t left, uint32_t *chunk) {
    enum { MOST_CHUNKS = 16, CLAIMS_A_WORKER = 4 };
    *chunk = even_chunk(beam, left);
    const size_t chunks = beam->pool->traits.serial ? 1 : left / *chunk / CLAIMS_A_WORKER / beam->pool->count;
    return *chunk * MIN(MAX(chunks, 1), MOST_CHUNKS);
}

// Leaves a few of these parents to the next chunk, if their jobs would take a nearly empty batch.
static uint32_t filling_parents(const Beam *beam, size_t first, uint32_t count) {
    if (!beam->twins.skips_any || beam->pool->traits.serial) {
        return count;
    }
    const uint32_t lanes = beam->pool->lanes;
    const uint32_t *parents = beam_order(beam) + first;
    uint32_t jobs = 0;
    for (uint32_t n = 0; n < count; n++) {
        jobs += beam_jobs_of(beam, parents[n]);
    }
    const uint32_t most = jobs > lanes && jobs % lanes < lanes / 4 * 3 ? jobs / lanes * lanes : jobs;
    for (; jobs > most && count > 1; count--) {
        jobs -= beam_jobs_of(beam, parents[count - 1]);
    }
    return count;
}

static bool expand_slice(void *context, Worker *worker) {
    const JobSlice *slice = context;
    Beam *beam = slice->beam;
    const size_t start = whole_chunks(beam, slice_start(slice, beam->parents));
    const size_t end = parents_done(slice);
    for (size_t first = 0; first < end;) {
        uint32_t chunk = 0;
        const size_t claim = next_claim(beam, end - MIN(start + atomic_load(&beam->claimed), end), &chunk);
        first = start + atomic_fetch_add(&beam->claimed, claim);
        for (const size_t last = MIN(first + claim, end); first < last;) {
            const uint32_t count =
                last - first > chunk ? filling_parents(beam, first, chunk) : (uint32_t)(last - first);
            if (!beam_expand_parents(beam, worker, (uint32_t)first, count)) {
                return false;
            }
            first += count;
            slice_poll(slice, worker);
        }
    }
    return true;
}

static bool take_children(const JobSlice *done, const Buffer *in, Error *error) {
    return exchange_take(done->beam, in, parents_done(done) * done->beam->problem->input_count, BY_KEY,
                         error);
}

static bool prepare(Beam *beam, Error *error) {
    Children *children = &beam->children;
    const size_t jobs = (size_t)beam->parents * beam->problem->input_count + 1;
    const size_t slack = budget_slack(beam);
    children->jobs = children->count = (uint32_t)jobs;
    children->vacant = 0;
    children->cache_limit = budget_spare(beam) / 2;
    atomic_store(&beam->cache_used, 0);
    for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        beam_worker->cached_count = 0;
        beam_worker->uncached = false;
        beam_worker->expects_polls = false;
        beam_worker->fork.rest = 0;
        memset(beam_worker->rows, 0, beam->pool->state_size / 8);
    }
    arena_trim(&beam->next.records, children->cache_limit + slack);
    return arena_fit(&children->nodes, jobs * sizeof(BeamNode), slack, error) &&
           arena_fit(&children->tags, jobs, slack, error) &&
           arena_fit(&children->slots, jobs * sizeof(uint32_t), slack, error) &&
           arena_reserve(&children->cache, children->cache_limit, slack, error);
}

static void follow_reference(Beam *beam) {
    beam_clear_jobs(beam, beam->children.jobs - 1, 1);
    if (beam->frontier.reference >= 0 && beam->pass.depth < beam_reference(beam).frames) {
        JobBatch job_batch = {0};
        jobs_add_reference(beam, &job_batch);
        jobs_run(beam, beam->pool->workers, &job_batch);
        exchange_pack(beam, beam->pool->workers, beam->children.jobs - 1, beam->children.jobs, BY_KEY);
    }
}

bool beam_expand(Beam *beam, Error *error) {
    Children *children = &beam->children;
    if (!prepare(beam, error)) {
        return false;
    }
    follow_reference(beam);
    const bool several = beam->parents / exchange_slices(beam) > even_chunk(beam, 0);
    if (!exchange_run(beam, &(SlicedJob){expand_slice, take_children, several ? WORTH_SHARING : 0, NULL},
                      error)) {
        return false;
    }
    arena_touch(&children->cache, MIN(atomic_load(&beam->cache_used), children->cache_limit));
    const size_t words = beam->pool->state_size / 64;
    memset(children->rows, 0, words * sizeof *children->rows);
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        for (size_t word = 0; word < words; word++) {
            children->rows[word] |= beam_worker->rows[word];
        }
    }
    cluster_reduce(beam->cluster, children->rows, words, REDUCE_OR);
    return beam_collect(beam, error);
}
