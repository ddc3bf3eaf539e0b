#include "search/improve/milestone_finder.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/trajectory.h"

enum {
    SLOW_FRAMES = 200, // a slow byte changes once in so many frames at most...
    SLOW_CHANGES = 4,  // ...and this many times more
    LATE_FRAMES = 64,  // a milestone that the movie itself passes later than this is a mistake
    STOP_EVERY = 256,
};

bool finder_must_stop(const MilestoneFinder *finder) {
    return finder->query->must_stop && finder->query->must_stop(finder->query->context);
}

bool finder_is_slow(const MilestoneFinder *finder, uint32_t row) {
    return finder->histories[row].changes <= finder->greenzone->frames / SLOW_FRAMES + SLOW_CHANGES;
}

static bool report_changes(MilestoneFinder *finder, const MemoryArea *area, const ChangeListener *listener) {
    const uint8_t *state = greenzone_state(finder->greenzone);
    const uint32_t end = area->row + area->size;
    for (uint32_t first = area->row; first < end; first += BATCH_STRETCH) {
        const uint32_t size = MIN((uint32_t)BATCH_STRETCH, end - first);
        if (memcmp(state + first, finder->previous + first, size) == 0) {
            continue;
        }
        for (uint32_t row = first; row < first + size; row++) {
            if (state[row] != finder->previous[row] && finder->watched[row] &&
                !listener->changed(listener->context, row, finder->previous[row], state[row])) {
                return false;
            }
            finder->previous[row] = state[row];
        }
    }
    return true;
}

bool finder_play(MilestoneFinder *finder, const ChangeListener *listener) {
    Greenzone *greenzone = finder->greenzone;
    const Machine *machine = greenzone->worker.machine;
    greenzone_seek(greenzone, finder->first_input);
    batch_get(finder->batch, 0, finder->previous);
    while (greenzone->at < greenzone->frames && (greenzone->at % STOP_EVERY || !finder_must_stop(finder))) {
        greenzone_seek(greenzone, greenzone->at + 1);
        for (size_t area = 0; area < machine->area_count; area++) {
            if (!report_changes(finder, &machine->areas[area], listener)) {
                return false;
            }
        }
        if (listener->frame_ended && !listener->frame_ended(listener->context)) {
            return false;
        }
    }
    return true;
}

static int compare_milestones(const void *first, const void *second) {
    const Milestone *a = first;
    const Milestone *b = second;
    const int64_t order = a->frame != b->frame ? (int64_t)a->frame - b->frame
                          : a->kind != b->kind ? (int)a->kind - (int)b->kind
                                               : (int64_t)a->tests[0].row - b->tests[0].row;
    return (order > 0) - (order < 0);
}

// Keeps evenly spaced ones, the last among them. A later step of a count stands for the earlier ones.
static void thin_out(Milestones *milestones, uint32_t limit) {
    for (uint32_t i = 0; milestones->count > limit && i < limit; i++) {
        milestones->items[i] = milestones->items[(uint64_t)(i + 1) * milestones->count / limit - 1];
    }
    milestones->count = MIN(milestones->count, limit);
}

// Gives each milestone the frame at which the movie really passes it.
static void time_milestones(MilestoneFinder *finder) {
    Milestones *milestones = finder->milestones;
    Greenzone *greenzone = finder->greenzone;
    uint32_t kept = 0;
    greenzone_seek(greenzone, 0);
    for (uint32_t i = 0; i < milestones->count && !finder_must_stop(finder); i++) {
        Milestone milestone = milestones->items[i];
        const uint32_t latest = MIN(milestone.frame + LATE_FRAMES, greenzone->frames);
        const uint32_t began = greenzone->at;
        while (!milestone_holds(&milestone, finder->batch, 0) && greenzone->at < latest) {
            greenzone_seek(greenzone, greenzone->at + 1);
        }
        if (!milestone_holds(&milestone, finder->batch, 0)) {
            greenzone_seek(greenzone, began);
            continue;
        }
        // One that holds long before its time says nothing about the player's control then.
        milestone.is_break &= greenzone->at + LATE_FRAMES >= milestone.frame;
        milestone.frame = greenzone->at;
        milestones->items[kept++] = milestone;
        milestones->has_ending |=
            milestone.frame >= finder->last_input &&
            (milestone.kind == MILESTONE_COUNT || milestone.test_count >= ENDING_VOTERS);
    }
    milestones->count = kept;
}

static bool find(MilestoneFinder *finder) {
    Milestones *milestones = finder->milestones;
    if (!finder_choose_bytes(finder) || !finder_add_scenes(finder) || !finder_add_counts(finder) ||
        !finder_add_ending(finder)) {
        return false;
    }
    if (milestones->count > 0) {
        qsort(milestones->items, milestones->count, sizeof(Milestone), compare_milestones);
    }
    thin_out(milestones, finder->query->limit);
    time_milestones(finder);
    return true;
}

bool milestones_find(const MilestoneQuery *query, Milestones *milestones, Error *error) {
    Greenzone *greenzone = query->greenzone;
    const Batch *batch = &greenzone->worker.machine->batch;
    *milestones = (Milestones){0};
    MilestoneFinder finder = {.query = query,
                              .milestones = milestones,
                              .greenzone = greenzone,
                              .batch = batch,
                              .last_input = inputs_until_last(greenzone->inputs, greenzone->frames),
                              .histories = memory_new(batch->size, sizeof(ByteHistory), error),
                              .watched = memory_new(batch->size, 1, error),
                              .previous = memory_new(batch->size, 1, error),
                              .error = error};
    milestones->watched = finder.watched;
    while (finder.first_input < finder.last_input && greenzone->inputs[finder.first_input] == 0) {
        finder.first_input++;
    }
    const bool found =
        finder.histories && finder.watched && finder.previous &&
        (finder.last_input == 0 || (worker_open(&finder.worker, query->spec, 1, error) && find(&finder)));
    worker_close(&finder.worker);
    free(finder.histories);
    free(finder.previous);
    free(finder.scene_frames);
    return found;
}
