// The draft: the whole movie as a round has it so far.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    LAG_FRAMES = 16,   // by which the same inputs may be later at a milestone
    EARLY_FRAMES = 32, // or earlier
    LATE_ENDING = 64,  // the same for the last one, which costs nothing if the inputs end as soon
};

bool draft_splice(Improver *improver, uint32_t first, uint32_t end, const Input *inputs, uint32_t count,
                  Error *error) {
    const uint32_t rest = improver->draft_frames - end;
    const uint32_t frames = first + count + rest;
    if (!memory_reserve(&improver->draft, &improver->draft_capacity, (size_t)frames + 1, sizeof(Input),
                        error)) {
        return false;
    }
    memmove(improver->draft + first + count, improver->draft + end, rest * sizeof(Input));
    for (uint32_t i = 0; i < count; i++) {
        improver->draft[first + i] = inputs ? inputs[i] : 0;
    }
    improver->draft_frames = frames;
    return greenzone_load(improver->greenzone, improver->draft, frames, error);
}

bool draft_passes(Improver *improver, uint32_t number, uint32_t latest) {
    MoviePart *part = &improver->parts[number];
    Greenzone *greenzone = improver->greenzone;
    const Batch *batch = &greenzone->worker.machine->batch;
    uint32_t passed = part->first;
    for (uint32_t frame = draft_begin(improver, number); frame <= MIN(latest, greenzone->frames); frame++) {
        greenzone_seek(greenzone, frame);
        passed = milestones_advance(improver->result->milestones.items, part->end, passed, batch, 0);
        if (passed == part->end) {
            part->draft_end = frame;
            return true;
        }
    }
    improver->missed = passed + 1;
    return false;
}

uint32_t draft_latest_end(const Improver *improver, uint32_t part) {
    return improver->parts[part].best_end + (part + 1 == improver->part_count ? LATE_ENDING : 0);
}

uint32_t draft_usual_end(const Improver *improver, uint32_t part) {
    const uint32_t frames = improver->parts[part].best_end - best_begin(improver, part);
    return draft_begin(improver, part) + frames +
           (part + 1 == improver->part_count ? LATE_ENDING : LAG_FRAMES);
}

uint32_t draft_earliest_end(const Improver *improver, uint32_t part) {
    const MoviePart *own = &improver->parts[part];
    const uint32_t frames = own->best_end - best_begin(improver, part);
    const bool ends_in_scene =
        own->end > own->first && improver->result->milestones.items[own->end - 1].kind == MILESTONE_SCENE;
    return draft_begin(improver, part) + (ends_in_scene ? frames - MIN(frames, (uint32_t)EARLY_FRAMES) : 0);
}

bool draft_is_in_sync(Improver *improver, uint32_t part) {
    if (!draft_passes(improver, part,
                      MIN(draft_usual_end(improver, part), draft_latest_end(improver, part)))) {
        return false;
    }
    const bool is_sound = improver->parts[part].draft_end >= draft_earliest_end(improver, part);
    improver->missed = is_sound ? improver->missed : improver->parts[part].end;
    return is_sound;
}

bool draft_reset(Improver *improver, Error *error) {
    for (MoviePart *part = improver->parts; part < improver->parts + improver->part_count; part++) {
        part->draft_end = part->best_end;
    }
    return draft_splice(improver, 0, improver->draft_frames, improver->best.inputs, improver->best.frames,
                        error);
}

bool draft_accept(Improver *improver, Error *error) {
    if (!greenzone_load(&improver->best, improver->draft, improver->draft_frames, error)) {
        return false;
    }
    for (MoviePart *part = improver->parts; part < improver->parts + improver->part_count; part++) {
        part->best_end = part->draft_end;
    }
    return true;
}

static bool keep_lost_gain(Improver *improver, uint32_t number, Error *error) {
    MoviePart *part = &improver->parts[number];
    const uint32_t begin = draft_begin(improver, number);
    const uint32_t frames = part->draft_end - begin;
    if (frames >= part->best_end - best_begin(improver, number) ||
        (part->lost.inputs && part->lost.frames <= frames)) {
        return true;
    }
    Input *inputs = memory_new(frames, sizeof *inputs, error);
    if (inputs) {
        memcpy(inputs, improver->draft + begin, frames * sizeof *inputs);
        free(part->lost.inputs);
        part->lost = (LostGain){old_begin(improver, number), part->old_end, inputs, frames, improver->missed};
    }
    return inputs != NULL;
}

bool draft_keep_lost_gains(Improver *improver, uint32_t end, Error *error) {
    for (uint32_t part = 0; part < end; part++) {
        if (!keep_lost_gain(improver, part, error)) {
            return false;
        }
    }
    return true;
}
