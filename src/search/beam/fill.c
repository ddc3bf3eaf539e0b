// Writes the records of the next frontier: from the cache, and by stepping again the survivors that are not
// in it. Those that another rank owns go into its outbox, each after its index there.
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/transpose.h"

enum { PREFETCH_LIMIT = 4096 }; // bytes of a cached batch
enum { BATCHES_A_POLL = 16 };

static uint32_t *slots_of(const Beam *beam) {
    return beam->children.slots.bytes;
}

static void send_record(const Transposer *transposer, uint32_t lane, const RemoteRecord *remote,
                        Buffer *outboxes) {
    Buffer *outbox = &outboxes[remote->rank];
    const size_t before = outbox->size;
    uint8_t *room =
        buffer_extend(outbox, sizeof remote->index + states_longest_record(transposer->states->stride));
    if (room) {
        memcpy(room, &remote->index, sizeof remote->index);
        buffer_truncate(outbox, before + sizeof remote->index +
                                    transposer_encode(transposer, lane, room + sizeof remote->index));
    }
}

// Clears their slots, which leaves those of the survivors that are still to do.
static void write_records(Beam *beam, BeamWorker *beam_worker, const Transposer *transposer,
                          const uint32_t *jobs, LaneSet wanted) {
    const uint32_t own = beam->frontier.count;
    uint32_t *slots = slots_of(beam);
    FOR_EACH_LANE(lane, wanted) {
        const uint32_t index = slots[jobs[lane]] - 1;
        slots[jobs[lane]] = 0;
        if (index < own) {
            cursor_advance(
                &beam_worker->cursor,
                transposer_encode(transposer, lane, states_place(&beam->next, &beam_worker->cursor, index)));
        } else {
            send_record(transposer, lane, (const RemoteRecord *)beam->remote_records.data + (index - own),
                        beam_worker->outboxes);
        }
    }
}

static bool take_records(const JobSlice *done, const Buffer *in, Error *error) {
    (void)error;
    Beam *beam = done->beam;
    RecordCursor *cursor = &beam->workers->cursor;
    for (size_t at = 0; at < in->size;) {
        uint32_t index = 0;
        memcpy(&index, in->data + at, sizeof index);
        const uint8_t *record = in->data + at + sizeof index;
        const size_t size = states_record_size(&beam->next, record);
        memcpy(states_place(&beam->next, cursor, index), record, size);
        cursor_advance(cursor, size);
        at += sizeof index + size;
    }
    return true;
}

static bool open_transposer(Beam *beam, Worker *worker, Transposer *transposer) {
    if (!beam_scratch(beam, worker, transposer_footprint(&beam->next, beam->pool->lanes))) {
        return false;
    }
    *transposer =
        transposer_place(&beam->next, beam->pool->lanes, beam->workers[worker->number].scratch.bytes);
    return true;
}

static bool unpack_cache(void *context, Worker *worker) {
    const JobSlice *slice = context;
    Beam *beam = slice->beam;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    const uint32_t *slots = slots_of(beam);
    Transposer transposer;
    if (!open_transposer(beam, worker, &transposer)) {
        return false;
    }
    for (size_t n = slice_start(slice, beam_worker->cached_count);
         n < slice_end(slice, beam_worker->cached_count); n++) {
        const BatchDelta *cached = beam_worker->first_cached;
        beam_worker->first_cached = cached->next;
        // Other workers' batches lie between, and the next is likely to be of much the same size.
        for (size_t at = 0; at < MIN(cached->size, PREFETCH_LIMIT); at += 64) {
            __builtin_prefetch((const char *)cached->next + at, 0, 2);
        }
        LaneSet wanted = 0;
        for (uint32_t lane = 0; lane < cached->count; lane++) {
            wanted |= (LaneSet)(slots[cached->jobs[lane]] != 0) << lane;
        }
        if (wanted) {
            transpose_delta(&transposer, (const Delta *)(cached->jobs + cached->count), wanted);
            write_records(beam, beam_worker, &transposer, cached->jobs, wanted);
        }
        if (n % BATCHES_A_POLL == 0) {
            slice_poll(slice, worker);
        }
    }
    return true;
}

static void step_again(const JobSlice *slice, Worker *worker, const Transposer *transposer,
                       const uint32_t *jobs, uint32_t count) {
    beam_step_jobs(slice->beam, worker, jobs, count);
    transpose_batch(transposer, &worker->machine->batch, lanes_first(count));
    write_records(slice->beam, &slice->beam->workers[worker->number], transposer, jobs, lanes_first(count));
    slice_poll(slice, worker);
}

static bool step_survivors(void *context, Worker *worker) {
    const JobSlice *slice = context;
    Beam *beam = slice->beam;
    const uint32_t *slots = slots_of(beam);
    const size_t stretch = (size_t)beam->pool->lanes * beam->problem->input_count;
    const size_t start = slice_start(slice, beam->children.jobs);
    const size_t end = slice_end(slice, beam->children.jobs);
    uint32_t jobs[LANES_LIMIT] = {0};
    uint32_t count = 0;
    Transposer transposer;
    if (!open_transposer(beam, worker, &transposer)) {
        return false;
    }
    for (size_t first = 0; (first = start + atomic_fetch_add(&beam->claimed, stretch)) < end;) {
        for (size_t job = first; job < MIN(first + stretch, end); job++) {
            jobs[count] = (uint32_t)job;
            count += slots[job] != 0;
            if (count == beam->pool->lanes) {
                step_again(slice, worker, &transposer, jobs, count);
                count = 0;
            }
        }
    }
    if (count > 0) {
        step_again(slice, worker, &transposer, jobs, count);
    }
    return true;
}

// Empties the cache if the longest records would not fit beside it. Returns whether any batch is not in it.
static bool check_cache(Beam *beam) {
    Children *children = &beam->children;
    const size_t bytes = beam->frontier.count * states_longest_record(beam->next.stride);
    const bool fits = bytes + children->cache.resident <= budget_spare(beam) + budget_slack(beam);
    bool uncached = !fits;
    for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        beam_worker->cached_count = fits ? beam_worker->cached_count : 0;
        uncached |= beam_worker->uncached;
    }
    if (!fits) {
        arena_free(&children->cache);
    }
    return uncached;
}

bool beam_fill(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    const size_t slack = budget_slack(beam);
    states_shape(&beam->next, frontier->states.base, beam->children.rows);
    const bool steps = cluster_max(beam->cluster, check_cache(beam));
    for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        beam_worker->cursor = (RecordCursor){0};
    }
    if (!states_reserve(&beam->next, frontier->count, beam->pool->count, slack, error) ||
        !exchange_run(beam, &(SlicedJob){unpack_cache, take_records, beam->children.jobs, NULL}, error) ||
        (steps &&
         !exchange_run(beam, &(SlicedJob){step_survivors, take_records, WORTH_SHARING, NULL}, error))) {
        return false;
    }
    states_finish(&beam->next, slack);
    uint64_t totals[] = {frontier->count, 0};
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        totals[1] += beam_worker->cursor.written;
    }
    cluster_reduce(beam->cluster, totals, COUNT_OF(totals), REDUCE_SUM);
    frontier->total = totals[0];
    frontier->bytes = totals[1];
    const States spent = frontier->states;
    frontier->states = beam->next;
    beam->next = spent;
    return true;
}
