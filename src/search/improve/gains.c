// Says where the new route gains on the old. A frame counts as gained where the lead is last below it, so a
// lead that is lost again is not listed.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

// Gains that lie this close to the first of them are listed as one.
enum { MERGED_FRAMES = 20 };

static const GuideStyle tracing_style = {.reach = 120};

// leads[n] is the least lead that the route has after n frames or more. The last is the whole gain.
static void find_leads(const Guide *guide, const Line *route, uint32_t frames, uint32_t total,
                       uint32_t *leads) {
    uint32_t reached = 0;
    for (uint32_t frame = 1; frame < frames; frame++) {
        reached = guide_locate(guide, reached, &route->points[frame]).frame;
        leads[frame] = reached - MIN(frame, reached);
    }
    leads[frames] = total;
    for (uint32_t frame = frames; frame > 1; frame--) {
        leads[frame - 1] = MIN(leads[frame - 1], leads[frame]);
    }
}

static void list_gains(ImproveResult *result, const Line *route, uint32_t frames, const uint32_t *leads) {
    uint32_t opened = 0;
    for (uint32_t frame = 1; frame <= frames; frame++) {
        if (leads[frame] == leads[frame - 1]) {
            continue;
        }
        if (result->gain_count == 0 || frame - opened > MERGED_FRAMES) {
            result->gain_count++;
            opened = frame;
        }
        Gain *gain = &result->gains[result->gain_count - 1];
        const Point *point = &route->points[frame - route->points[frame].goal]; // a goal may move the player
        *gain = (Gain){frame, frame + leads[frame], gain->gained + (int32_t)(leads[frame] - leads[frame - 1]),
                       point->x, point->y};
    }
}

bool gains_find(const Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    const uint32_t cost = sweep_cost(improver, &improver->best);
    const uint32_t frames = MAX(cost, 1);
    Guide guide = {0};
    uint32_t *leads = memory_new((size_t)frames + 1, sizeof *leads, error);
    result->gains = memory_new(frames / MERGED_FRAMES + 1, sizeof(Gain), error);
    const bool done = leads && result->gains && guide_build(&guide, &improver->old, tracing_style, error);
    if (done) {
        find_leads(&guide, &improver->best, frames, result->old_frames - cost, leads);
        list_gains(result, &improver->best, frames, leads);
    }
    guide_free(&guide);
    free(leads);
    return done;
}
