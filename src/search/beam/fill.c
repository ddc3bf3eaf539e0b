// Writes the records of the next frontier: from the shelf, and by stepping again the survivors that are not
// on it. Those that another rank owns go into its box, each after its index there.
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/turn.h"

enum { MOST_FORESEEN = 4096 }; // bytes of a parcel
enum { PARCELS_A_POLL = 16 };

static uint32_t *slots_of(const Beam *beam) {
    return beam->children.slots.bytes;
}

static void lend(const Turner *turner, uint32_t lane, const Loan *loan, Buffer *boxes) {
    Buffer *box = &boxes[loan->rank];
    const size_t before = box->size;
    uint8_t *room = buffer_extend(box, sizeof loan->index + states_longest_record(turner->states->stride));
    if (room) {
        memcpy(room, &loan->index, sizeof loan->index);
        buffer_truncate(box, before + sizeof loan->index +
                                 turner_squeeze(turner, lane, room + sizeof loan->index));
    }
}

// Clears their slots, which leaves those of the survivors that are still to do.
static void write_records(Beam *beam, Desk *desk, const Turner *turner, const uint32_t *jobs,
                          LaneSet wanted) {
    const uint32_t own = beam->frontier.count;
    uint32_t *slots = slots_of(beam);
    FOR_EACH_LANE(lane, wanted) {
        const uint32_t index = slots[jobs[lane]] - 1;
        slots[jobs[lane]] = 0;
        if (index < own) {
            pen_advance(&desk->pen,
                        turner_squeeze(turner, lane, states_place(&beam->next, &desk->pen, index)));
        } else {
            lend(turner, lane, (const Loan *)beam->loans.data + (index - own), desk->boxes);
        }
    }
}

static bool take_records(const Slice *done, const Buffer *in, Error *error) {
    (void)error;
    Beam *beam = done->beam;
    Pen *pen = &beam->desks->pen;
    for (size_t at = 0; at < in->size;) {
        uint32_t index = 0;
        memcpy(&index, in->data + at, sizeof index);
        const uint8_t *record = in->data + at + sizeof index;
        const size_t size = states_record_size(&beam->next, record);
        memcpy(states_place(&beam->next, pen, index), record, size);
        pen_advance(pen, size);
        at += sizeof index + size;
    }
    return true;
}

static bool open_turner(Beam *beam, Hand *hand, Turner *turner) {
    if (!beam_scratch(beam, hand, turner_footprint(&beam->next, beam->crew.lanes))) {
        return false;
    }
    *turner = turner_place(&beam->next, beam->crew.lanes, beam->desks[hand->number].scratch.bytes);
    return true;
}

static bool unpack_parcels(void *context, Hand *hand) {
    const Slice *slice = context;
    Beam *beam = slice->beam;
    Desk *desk = &beam->desks[hand->number];
    const uint32_t *slots = slots_of(beam);
    Turner turner;
    if (!open_turner(beam, hand, &turner)) {
        return false;
    }
    for (size_t n = slice_start(slice, desk->parcel_count); n < slice_end(slice, desk->parcel_count); n++) {
        const Parcel *parcel = desk->parcels;
        desk->parcels = parcel->next;
        // Other hands' parcels lie between, and the next is likely to be of much the same size.
        for (size_t at = 0; at < MIN(parcel->size, MOST_FORESEEN); at += 64) {
            __builtin_prefetch((const char *)parcel->next + at, 0, 2);
        }
        LaneSet wanted = 0;
        for (uint32_t lane = 0; lane < parcel->count; lane++) {
            wanted |= (LaneSet)(slots[parcel->jobs[lane]] != 0) << lane;
        }
        if (wanted) {
            turn_delta(&turner, (const Delta *)(parcel->jobs + parcel->count), wanted);
            write_records(beam, desk, &turner, parcel->jobs, wanted);
        }
        if (n % PARCELS_A_POLL == 0) {
            slice_poll(slice, hand);
        }
    }
    return true;
}

static void step_again(const Slice *slice, Hand *hand, const Turner *turner, const uint32_t *jobs,
                       uint32_t count) {
    beam_step_jobs(slice->beam, hand, jobs, count);
    turn_batch(turner, &hand->machine->batch, lanes_first(count));
    write_records(slice->beam, &slice->beam->desks[hand->number], turner, jobs, lanes_first(count));
    slice_poll(slice, hand);
}

static bool step_survivors(void *context, Hand *hand) {
    const Slice *slice = context;
    Beam *beam = slice->beam;
    const uint32_t *slots = slots_of(beam);
    const size_t stretch = (size_t)beam->crew.lanes * beam->problem->input_count;
    const size_t start = slice_start(slice, beam->children.jobs);
    const size_t end = slice_end(slice, beam->children.jobs);
    uint32_t jobs[LANES_LIMIT] = {0};
    uint32_t count = 0;
    Turner turner;
    if (!open_turner(beam, hand, &turner)) {
        return false;
    }
    for (size_t first = 0; (first = start + atomic_fetch_add(&beam->claimed, stretch)) < end;) {
        for (size_t job = first; job < MIN(first + stretch, end); job++) {
            jobs[count] = (uint32_t)job;
            count += slots[job] != 0;
            if (count == beam->crew.lanes) {
                step_again(slice, hand, &turner, jobs, count);
                count = 0;
            }
        }
    }
    if (count > 0) {
        step_again(slice, hand, &turner, jobs, count);
    }
    return true;
}

// Empties the shelf if the longest records would not fit beside it. Returns whether any batch is not on it.
static bool check_shelf(Beam *beam) {
    Children *children = &beam->children;
    const size_t bytes = beam->frontier.count * states_longest_record(beam->next.stride);
    const bool fits = bytes + children->shelf.resident <= budget_spare(beam) + budget_slack(beam);
    bool unshelved = !fits;
    for (Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        desk->parcel_count = fits ? desk->parcel_count : 0;
        unshelved |= desk->unshelved;
    }
    if (!fits) {
        arena_free(&children->shelf);
    }
    return unshelved;
}

bool beam_fill(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    const size_t slack = budget_slack(beam);
    states_shape(&beam->next, frontier->states.base, beam->children.rows);
    const bool steps = cluster_max(beam->cluster, check_shelf(beam));
    for (Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        desk->pen = (Pen){0};
    }
    if (!states_reserve(&beam->next, frontier->count, beam->crew.count, slack, error) ||
        !exchange_run(beam, &(SlicedJob){unpack_parcels, take_records, beam->children.jobs, NULL}, error) ||
        (steps &&
         !exchange_run(beam, &(SlicedJob){step_survivors, take_records, WORTH_SHARING, NULL}, error))) {
        return false;
    }
    states_finish(&beam->next, slack);
    uint64_t totals[] = {frontier->count, 0};
    for (const Desk *desk = beam->desks; desk < beam->desks + beam->crew.count; desk++) {
        totals[1] += desk->pen.written;
    }
    cluster_reduce(beam->cluster, totals, COUNT_OF(totals), REDUCE_SUM);
    frontier->total = totals[0];
    frontier->bytes = totals[1];
    const States spent = frontier->states;
    frontier->states = beam->next;
    beam->next = spent;
    return true;
}
