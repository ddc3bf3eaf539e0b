// Says where the new route gains on the old. Its lead wavers wherever the two take different lines, so the
// gains are read off the rising curve that fits the lead best (isotonic regression).
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

// Gains that lie this close to the first of them are listed as one.
enum { MERGED_FRAMES = 20 };

static const GuideStyle tracing_style = {.reach = 120};

// Frames that share one level of the curve.
typedef struct {
    double mean;
    uint32_t frames;
} Level;

static size_t fit_levels(const Guide *guide, const Line *route, uint32_t frames, Level *levels) {
    size_t count = 0;
    uint32_t reached = 0;
    for (uint32_t frame = 1; frame <= frames; frame++) {
        reached = guide_locate(guide, reached, &route->points[frame]).frame;
        Level level = {(double)reached - frame, 1};
        for (; count > 0 && levels[count - 1].mean >= level.mean; count--) {
            const Level before = levels[count - 1];
            const uint32_t both = before.frames + level.frames;
            level = (Level){(before.mean * before.frames + level.mean * level.frames) / both, both};
        }
        levels[count++] = level;
    }
    return count;
}

// leads[n] is the lead after n frames. It rises from 0 to `total`.
static void round_levels(const Level *levels, size_t count, uint32_t total, uint32_t *leads) {
    for (const Level *level = levels; level < levels + count; level++) {
        for (uint32_t i = 0; i < level->frames; i++) {
            *++leads = (uint32_t)MIN(MAX(level->mean + 0.5, 0), total);
        }
    }
    *leads = total;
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
        const Point *point = &route->points[frame - route->points[frame].goal]; // it may move the player
        *gain = (Gain){frame, frame + leads[frame], gain->gained + (int32_t)(leads[frame] - leads[frame - 1]),
                       point->x, point->y};
    }
}

bool gains_find(const Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    const uint32_t cost = improver_cost(improver, &improver->best);
    const uint32_t frames = MAX(cost, 1);
    Guide guide = {0};
    uint32_t *leads = memory_new((size_t)frames + 1, sizeof *leads, error);
    Level *levels = memory_new(frames, sizeof *levels, error);
    result->gains = memory_new(frames / MERGED_FRAMES + 1, sizeof(Gain), error);
    const bool done =
        leads && levels && result->gains && guide_build(&guide, &improver->old, tracing_style, error);
    if (done) {
        const size_t count = fit_levels(&guide, &improver->best, frames, levels);
        round_levels(levels, count, result->old_frames - cost, leads);
        list_gains(result, &improver->best, frames, leads);
    }
    guide_free(&guide);
    free(levels);
    free(leads);
    return done;
}
