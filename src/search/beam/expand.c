// Steps the frontier. The hands take a few parents at a time.
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/beam/shift.h"

// Whole batches, but for the last slice.
static size_t whole_bites(const Beam *beam, size_t parents) {
    return parents < beam->frontier.count ? parents / LANES_LIMIT * LANES_LIMIT : parents;
}

static size_t parents_done(const Slice *slice) {
    return whole_bites(slice->beam, slice_end(slice, slice->beam->frontier.count));
}

// While much is left a hand takes several bites in a row, so that what it asks for ahead of time is its own.
static size_t next_helping(const Beam *beam, size_t left, uint32_t *bite) {
    enum { MOST_BITES = 16, HELPINGS_A_HAND = 4 };
    *bite = crew_bite(&beam->crew, left);
    const size_t bites = beam->crew.serial ? 1 : left / *bite / HELPINGS_A_HAND / beam->crew.count;
    return *bite * MIN(MAX(bites, 1), MOST_BITES);
}

static bool expand_slice(void *context, Hand *hand) {
    const Slice *slice = context;
    Beam *beam = slice->beam;
    const size_t start = whole_bites(beam, slice_start(slice, beam->frontier.count));
    const size_t end = parents_done(slice);
    for (size_t first = 0; first < end;) {
        uint32_t bite = 0;
        const size_t helping = next_helping(beam, end - MIN(start + atomic_load(&beam->claimed), end), &bite);
        first = start + atomic_fetch_add(&beam->claimed, helping);
        for (const size_t last = MIN(first + helping, end); first < last; first += bite) {
            if (!beam_expand_parents(beam, hand, (uint32_t)first, (uint32_t)MIN(last - first, bite))) {
                return false;
            }
            slice_poll(slice, hand);
        }
    }
    return true;
}

static bool take_children(const Slice *done, const Buffer *in, Error *error) {
    return exchange_take(done->beam, in, parents_done(done) * done->beam->problem->input_count, BY_KEY,
                         error);
}

static bool prepare(Beam *beam, Error *error) {
    Children *children = &beam->children;
    const size_t jobs = (size_t)beam->frontier.count * beam->problem->input_count + 1;
    const size_t slack = budget_slack(beam);
    children->jobs = children->count = (uint32_t)jobs;
    children->vacant = 0;
    children->shelf_limit = budget_spare(beam) / 2;
    atomic_store(&beam->shelf_used, 0);
    for (Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        desk->parcel_count = 0;
        desk->unshelved = false;
        desk->expects_polls = false;
        desk->fork.rest = 0;
        memset(desk->rows, 0, beam->crew.state_size / 8);
    }
    arena_trim(&beam->next.records, children->shelf_limit + slack);
    return arena_fit(&children->nodes, jobs * sizeof(Node), slack, error) &&
           arena_fit(&children->tags, jobs, slack, error) &&
           arena_fit(&children->slots, jobs * sizeof(uint32_t), slack, error) &&
           arena_reserve(&children->shelf, children->shelf_limit, slack, error);
}

static void follow_line(Beam *beam) {
    beam_clear_jobs(beam, beam->children.jobs - 1, 1);
    if (beam->frontier.line >= 0 && beam->pass.depth < beam_reference(beam).frames) {
        Shift shift = {0};
        shift_add_line(beam, &shift);
        shift_run(beam, beam->crew.hands, &shift);
        exchange_pack(beam, beam->crew.hands, beam->children.jobs - 1, beam->children.jobs, BY_KEY);
    }
}

bool beam_expand(Beam *beam, Error *error) {
    Children *children = &beam->children;
    if (!prepare(beam, error)) {
        return false;
    }
    follow_line(beam);
    const bool several = beam->frontier.count / exchange_slices(beam) > crew_bite(&beam->crew, 0);
    if (!exchange_run(beam, &(SlicedJob){expand_slice, take_children, several ? WORTH_SHARING : 0, NULL},
                      error)) {
        return false;
    }
    arena_touch(&children->shelf, MIN(atomic_load(&beam->shelf_used), children->shelf_limit));
    const size_t words = beam->crew.state_size / 64;
    memset(children->rows, 0, words * sizeof *children->rows);
    for (const Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        for (size_t word = 0; word < words; word++) {
            children->rows[word] |= desk->rows[word];
        }
    }
    cluster_reduce(beam->cluster, children->rows, words, REDUCE_OR);
    return beam_collect(beam, error);
}
