#include "search/moves/flights.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

bool flights_create(Flights *flights, Batch *batch, uint32_t capacity, Error *error) {
    *flights = (Flights){0};
    flights->all = memory_new(capacity, sizeof *flights->all, error);
    flights->all_riders = memory_new(capacity, sizeof *flights->all_riders, error);
    return flights->all && flights->all_riders && stash_create(&flights->stash, batch, capacity, error);
}

void flights_destroy(Flights *flights) {
    stash_destroy(&flights->stash);
    free(flights->all);
    free(flights->all_riders);
}

void flights_reset(Flights *flights, const uint8_t *state) {
    const uint32_t capacity = flights->stash.slot_count;
    *flights = (Flights){.stash = flights->stash,
                         .all = flights->all,
                         .all_riders = flights->all_riders,
                         .spare = flights->all,
                         .spare_riders = flights->all_riders,
                         .spare_rider_count = capacity};
    for (uint32_t i = 0; i < capacity; i++) {
        flights->all[i].next = i + 1 < capacity ? &flights->all[i + 1] : NULL;
        flights->all_riders[i].next = i + 1 < capacity ? &flights->all_riders[i + 1] : NULL;
    }
    stash_rebase(&flights->stash, state);
}

static uint32_t slot_of(const Flights *flights, const Flight *flight) {
    return (uint32_t)(flight - flights->all);
}

static uint32_t queue_of(const Flight *flight) {
    if (flight->riders->next) {
        return QUEUE_SHARED;
    }
    const uint64_t kind = (uint64_t)flight->outcome.step << 32 | (uint32_t)flight->group;
    return 1 + (uint32_t)(random_mix(kind) % (QUEUE_COUNT - 1));
}

static void push(FlightQueue *queue, Flight *flight) {
    flight->next = queue->first;
    queue->first = flight;
    queue->count++;
}

static void enqueue(Flights *flights, Flight *flight) {
    push(&flights->queues[queue_of(flight)], flight);
    flights->waiting++;
}

// Every flight has a rider, so there is always a spare one.
static Flight *enqueue_copy(Flights *flights, const Flight *copy) {
    Flight *flight = flights->spare;
    flights->spare = flight->next;
    *flight = *copy;
    enqueue(flights, flight);
    return flight;
}

void flights_launch(Flights *flights, const Start *start, size_t first, uint32_t count) {
    assert(count > 0 && count <= flights->spare_rider_count);
    Flight flight = {.start = start, .outcome = {.last = start->previous, .stage = (uint16_t)start->stage}};
    for (uint32_t i = 0; i < count; i++) {
        Rider *rider = flights->spare_riders;
        flights->spare_riders = rider->next;
        *rider = (Rider){.next = flight.riders, .trial = first + i};
        flight.riders = rider;
    }
    flights->spare_rider_count -= count;
    stash_save_state(&flights->stash, slot_of(flights, enqueue_copy(flights, &flight)), start->state);
}

void flights_fork(Flights *flights, uint32_t lane, const Flight *copy) {
    stash_save(&flights->stash, slot_of(flights, enqueue_copy(flights, copy)), lane);
}

static Flight *leave_lane(Flights *flights, uint32_t lane) {
    flights->live &= ~((LaneSet)1 << lane);
    return flights->in_lane[lane];
}

static Flight *save_lane(Flights *flights, uint32_t lane) {
    stash_save(&flights->stash, slot_of(flights, flights->in_lane[lane]), lane);
    return leave_lane(flights, lane);
}

void flights_park(Flights *flights, uint32_t lane) {
    enqueue(flights, save_lane(flights, lane));
}

void flights_land(Flights *flights, uint32_t lane) {
    push(&flights->landed, save_lane(flights, lane));
}

void flights_drop(Flights *flights, uint32_t lane) {
    Flight *flight = leave_lane(flights, lane);
    for (Rider *rider = flight->riders, *next; rider; rider = next) {
        next = rider->next;
        rider->next = flights->spare_riders;
        flights->spare_riders = rider;
        flights->spare_rider_count++;
    }
    flight->next = flights->spare;
    flights->spare = flight;
}

static LaneSet free_lanes(const Flights *flights) {
    return lanes_first(flights->stash.batch->lanes) & ~flights->live;
}

// Returns how many flights it took from the queue.
static uint32_t fill_lanes(Flights *flights, FlightQueue *queue) {
    const uint32_t before = queue->count;
    for (LaneSet lanes = free_lanes(flights); lanes && queue->first; lanes &= lanes - 1) {
        const uint32_t lane = lanes_lowest(lanes);
        Flight *flight = queue->first;
        queue->first = flight->next;
        queue->count--;
        stash_load(&flights->stash, slot_of(flights, flight), lane);
        flights->in_lane[lane] = flight;
        flights->live |= (LaneSet)1 << lane;
    }
    return before - queue->count;
}

void flights_board_landed(Flights *flights) {
    fill_lanes(flights, &flights->landed);
}

static void serve(Flights *flights, uint32_t queue) {
    flights->waiting -= fill_lanes(flights, &flights->queues[queue]);
}

// `aboard` adds to the queues' lengths. The queue being served wins a tie.
static uint32_t longest_queue(const Flights *flights, const uint8_t *aboard) {
    uint32_t best = flights->serving;
    uint32_t longest = flights->queues[best].count + aboard[best];
    for (uint32_t queue = QUEUE_SHARED + 1; queue < QUEUE_COUNT; queue++) {
        if (flights->queues[queue].count + aboard[queue] > longest) {
            longest = flights->queues[queue].count + aboard[queue];
            best = queue;
        }
    }
    return best;
}

// Keeps to one queue for as long as it can fill the lanes, and makes room for those that wait in it.
static void regroup(Flights *flights) {
    uint8_t aboard[QUEUE_COUNT] = {0};
    FOR_EACH_LANE(lane, flights->live) {
        aboard[queue_of(flights->in_lane[lane])]++;
    }
    const uint32_t lanes = flights->stash.batch->lanes;
    const uint32_t supply = flights->queues[flights->serving].count + aboard[flights->serving];
    if (flights->serving == QUEUE_SHARED || supply + aboard[QUEUE_SHARED] < lanes) {
        aboard[QUEUE_SHARED] = 0;
        flights->serving = longest_queue(flights, aboard);
    }
    serve(flights, flights->serving);
    FOR_EACH_LANE(lane, flights->live) {
        const uint32_t queue = queue_of(flights->in_lane[lane]);
        if (flights->queues[flights->serving].first && queue != flights->serving && queue != QUEUE_SHARED) {
            flights_park(flights, lane);
            serve(flights, flights->serving);
        }
    }
}

void flights_board(Flights *flights) {
    static const uint8_t nobody[QUEUE_COUNT];
    serve(flights, QUEUE_SHARED);
    if (flights->waiting && flights->stash.batch->lanes > 1) {
        regroup(flights);
    }
    while (flights->waiting && free_lanes(flights)) {
        serve(flights, longest_queue(flights, nobody));
    }
}
