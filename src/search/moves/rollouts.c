#include "search/moves/rollouts.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

bool rollouts_create(Rollouts *rollouts, Batch *batch, uint32_t capacity, Error *error) {
    *rollouts = (Rollouts){0};
    rollouts->all = memory_new(capacity, sizeof *rollouts->all, error);
    rollouts->all_shots = memory_new(capacity, sizeof *rollouts->all_shots, error);
    return rollouts->all && rollouts->all_shots &&
           savestates_create(&rollouts->savestates, batch, capacity, error);
}

void rollouts_destroy(Rollouts *rollouts) {
    savestates_destroy(&rollouts->savestates);
    free(rollouts->all);
    free(rollouts->all_shots);
}

void rollouts_reset(Rollouts *rollouts) {
    const uint32_t capacity = rollouts->savestates.slot_count;
    *rollouts = (Rollouts){.savestates = rollouts->savestates,
                           .all = rollouts->all,
                           .all_shots = rollouts->all_shots,
                           .spare = rollouts->all,
                           .spare_shots = rollouts->all_shots,
                           .room = capacity,
                           .serving = QUEUE_SHARED + 1};
    for (uint32_t i = 0; i < capacity; i++) {
        rollouts->all[i].next = i + 1 < capacity ? &rollouts->all[i + 1] : NULL;
        rollouts->all_shots[i].next = i + 1 < capacity ? &rollouts->all_shots[i + 1] : NULL;
    }
    savestates_clear(&rollouts->savestates);
}

static uint32_t slot_of(const Rollouts *rollouts, const Rollout *rollout) {
    return (uint32_t)(rollout - rollouts->all);
}

static uint32_t queue_of(const Rollout *rollout) {
    return rollout->shots->next ? QUEUE_SHARED : rollout->outcome.step + 1U;
}

static void push(RolloutQueue *queue, Rollout *rollout) {
    rollout->next = queue->first;
    queue->first = rollout;
    queue->count++;
}

static void enqueue(Rollouts *rollouts, Rollout *rollout) {
    push(&rollouts->queues[queue_of(rollout)], rollout);
    rollouts->waiting++;
}

// Every rollout has a shot, so there is always a spare one.
static Rollout *enqueue_copy(Rollouts *rollouts, const Rollout *copy) {
    Rollout *rollout = rollouts->spare;
    rollouts->spare = rollout->next;
    *rollout = *copy;
    enqueue(rollouts, rollout);
    return rollout;
}

void rollouts_add(Rollouts *rollouts, const SweepShot *shots, size_t first, uint32_t count) {
    assert(count <= rollouts->room);
    rollouts->room -= count;
    for (size_t i = first; i < first + count;) {
        const MoveStart *start = shots[i].start;
        Rollout rollout = {.start = start,
                           .outcome = {.last = start->previous, .stage = (uint16_t)start->stage}};
        do {
            RolloutShot *shot = rollouts->spare_shots;
            rollouts->spare_shots = shot->next;
            *shot = (RolloutShot){.next = rollout.shots, .index = i++};
            rollout.shots = shot;
        } while (i < first + count && shots[i].start == start);
        savestates_save_state(&rollouts->savestates, slot_of(rollouts, enqueue_copy(rollouts, &rollout)),
                              start->state);
    }
}

void rollouts_fork(Rollouts *rollouts, uint32_t lane, const Rollout *copy) {
    savestates_save(&rollouts->savestates, slot_of(rollouts, enqueue_copy(rollouts, copy)), lane);
}

static Rollout *leave_lane(Rollouts *rollouts, uint32_t lane) {
    rollouts->live &= ~((LaneSet)1 << lane);
    return rollouts->in_lane[lane];
}

static Rollout *save_lane(Rollouts *rollouts, uint32_t lane) {
    savestates_save(&rollouts->savestates, slot_of(rollouts, rollouts->in_lane[lane]), lane);
    return leave_lane(rollouts, lane);
}

static void suspend(Rollouts *rollouts, uint32_t lane) {
    enqueue(rollouts, save_lane(rollouts, lane));
}

void rollouts_end(Rollouts *rollouts, uint32_t lane) {
    push(&rollouts->ended, save_lane(rollouts, lane));
}

void rollouts_drop(Rollouts *rollouts, uint32_t lane) {
    Rollout *rollout = leave_lane(rollouts, lane);
    for (RolloutShot *shot = rollout->shots, *next; shot; shot = next) {
        next = shot->next;
        shot->next = rollouts->spare_shots;
        rollouts->spare_shots = shot;
        rollouts->room++;
    }
    rollout->next = rollouts->spare;
    rollouts->spare = rollout;
}

static LaneSet free_lanes(const Rollouts *rollouts) {
    return lanes_first(rollouts->savestates.batch->lanes) & ~rollouts->live;
}

// Returns how many rollouts it took from the queue.
static uint32_t fill_lanes(Rollouts *rollouts, RolloutQueue *queue) {
    const uint32_t before = queue->count;
    for (LaneSet lanes = free_lanes(rollouts); lanes && queue->first; lanes &= lanes - 1) {
        const uint32_t lane = lanes_lowest(lanes);
        Rollout *rollout = queue->first;
        queue->first = rollout->next;
        queue->count--;
        savestates_load(&rollouts->savestates, slot_of(rollouts, rollout), lane);
        rollouts->in_lane[lane] = rollout;
        rollouts->live |= (LaneSet)1 << lane;
    }
    return before - queue->count;
}

void rollouts_load_ended(Rollouts *rollouts) {
    FOR_EACH_LANE(lane, rollouts->live) {
        suspend(rollouts, lane);
    }
    fill_lanes(rollouts, &rollouts->ended);
}

static void serve(Rollouts *rollouts, uint32_t queue) {
    rollouts->waiting -= fill_lanes(rollouts, &rollouts->queues[queue]);
}

// Keeps to one queue for as long as it can fill the lanes, and then takes the longest.
static void choose_queue(Rollouts *rollouts) {
    uint32_t supply[QUEUE_COUNT];
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        supply[queue] = rollouts->queues[queue].count;
    }
    FOR_EACH_LANE(lane, rollouts->live) {
        supply[queue_of(rollouts->in_lane[lane])]++;
    }
    const bool runs_short =
        supply[rollouts->serving] + supply[QUEUE_SHARED] < rollouts->savestates.batch->lanes;
    for (uint32_t queue = QUEUE_SHARED + 1; runs_short && queue < QUEUE_COUNT; queue++) {
        rollouts->serving = supply[queue] > supply[rollouts->serving] ? queue : rollouts->serving;
    }
}

void rollouts_fill_lanes(Rollouts *rollouts) {
    serve(rollouts, QUEUE_SHARED);
    if (rollouts->waiting && rollouts->savestates.batch->lanes > 1) {
        choose_queue(rollouts);
        serve(rollouts, rollouts->serving);
        FOR_EACH_LANE(lane, rollouts->live) {
            const uint32_t queue = queue_of(rollouts->in_lane[lane]);
            if (rollouts->queues[rollouts->serving].first && queue != rollouts->serving &&
                queue != QUEUE_SHARED) {
                suspend(rollouts, lane);
                serve(rollouts, rollouts->serving);
            }
        }
    }
    for (uint32_t queue = QUEUE_SHARED + 1; rollouts->waiting && free_lanes(rollouts); queue++) {
        serve(rollouts, queue);
    }
}
