// Puts the rest of a trajectory's inputs after new ones. Where they stop giving its path, a short search
// looks for a way to get back in step with it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/part_search.h"

enum {
    BACK_OFF = 90,       // a repair begins this many frames before the paths part...
    REPAIR_FRAMES = 240, // ...and may end this many after
    REPAIR_WIDTH = 4000,
    ASTRAY_FRAMES = 600, // for which inputs that have left the path may still lead to the goal
    REPAIR_TIME_PARTS = 8,
};

static const PathStyle repair_styles[] = {{.reach = 8, .look = 2, .pull = 8},
                                          {.reach = 24, .look = 8, .pull = 1}};

// Plays the trajectory's inputs from the join's frame, and counts in `*same` the first ones that give its
// path.
static bool follow(Recorder *recorder, const Rejoin *join, uint32_t *same, bool *arrived, Error *error) {
    const Trajectory *trajectory = join->trajectory;
    const uint32_t frames = MIN(trajectory->frames - join->frame,
                                join->most_frames - MIN(recorder->trajectory.frames, join->most_frames));
    bool failed = false;
    *same = 0;
    *arrived = trajectory_end(&recorder->trajectory)->goal;
    for (uint32_t played = 0; played < frames && played - *same <= ASTRAY_FRAMES && !failed && !*arrived;
         played++) {
        if (!recorder_step(recorder, trajectory->inputs[join->frame + played], error)) {
            return false;
        }
        const PathPoint *point = trajectory_end(&recorder->trajectory);
        const PathPoint *expected = &trajectory->points[join->frame + played + 1];
        failed = point->failed && !expected->failed;
        *same += *same == played && !failed && points_coincide(point, expected);
        *arrived = point->goal;
    }
    return true;
}

// Searches from the recorder's end for a state that is in step with the trajectory beyond its frame `parted`.
// A state that is well past that frame will do too, if it is no later than is allowed.
static bool repair(PartSearch *part, Rejoin *join, const ReferencePath *path, uint32_t parted, bool *mended,
                   Error *error) {
    const Trajectory *recorded = &part->recorder.trajectory;
    const uint32_t width = part->problem.width;
    const uint32_t frames = MIN(parted - join->frame + REPAIR_FRAMES * join->repairs,
                                join->most_frames - MIN(recorded->frames, join->most_frames));
    const double share = (part->deadline - effort_now(part->effort)) / REPAIR_TIME_PARTS;
    const int32_t least_lead = (int32_t)join->trajectory->frames - (int32_t)join->most_frames;
    WindowSearch search = {.heuristic = {.path = path,
                                         .start = {join->frame, 0},
                                         .rejoin_at = MIN(parted + IN_STEP_FRAMES, join->trajectory->frames),
                                         .least_lead = least_lead},
                           .frames = frames,
                           .width = width > 0 ? MIN(width, REPAIR_WIDTH) : REPAIR_WIDTH,
                           .seconds = part_allow(part, frames, join->seconds > 0 ? join->seconds : share)};
    Route route = {0};
    PathCursor cursor = search.heuristic.start;
    *mended = false;
    const bool done = frames == 0 || (window_search_run(part, &search, &route, error) &&
                                      part_play_route(part, &search.heuristic, &route, route.frames, &cursor,
                                                      mended, error));
    free(route.inputs);
    if (done && *mended && !heuristic_has_arrived(&search.heuristic, cursor, trajectory_end(recorded))) {
        // The route's end was chosen blind to what follows, so the next repair begins before it.
        const uint32_t kept = route.frames - MIN(route.frames, (uint32_t)BACK_OFF);
        cursor = search.heuristic.start;
        for (uint32_t frame = 1; frame <= kept; frame++) {
            const uint32_t depth = search.heuristic.depth + frame;
            cursor = heuristic_follow(&search.heuristic, cursor, &recorded->points[depth], depth);
        }
        recorder_rewind(&part->recorder, search.heuristic.depth + kept);
        *mended = cursor.frame > parted && (int64_t)cursor.frame >= (int64_t)recorded->frames + least_lead;
    }
    join->frame = cursor.frame;
    return done;
}

bool part_rejoin(PartSearch *part, Rejoin *join, bool *joined, Error *error) {
    Recorder *recorder = &part->recorder;
    ReferencePath path = {0};
    bool done =
        !join->repairs || path_build(&path, join->trajectory, repair_styles[join->repairs > 1], error);
    for (bool mended = true; done && mended;) {
        const uint32_t began = recorder->trajectory.frames;
        uint32_t same = 0;
        done = follow(recorder, join, &same, joined, error);
        if (!done || *joined || !join->repairs || part_must_stop(part)) {
            break;
        }
        const uint32_t parted = join->frame + same + 1;
        const uint32_t kept = same - MIN(same, BACK_OFF * join->repairs);
        recorder_rewind(recorder, began + kept);
        join->frame += kept;
        done = repair(part, join, &path, parted, &mended, error);
    }
    path_free(&path);
    return done;
}
