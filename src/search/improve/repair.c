// Puts the rest of a trajectory's inputs after new ones. Where they stop giving its path, a short search
// looks for a way to get back in step with it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/part_search.h"

enum {
    BACK_OFF = 90,       // a repair begins this many frames before the paths part...
    REPAIR_FRAMES = 240, // ...and may end this many after
    ASTRAY_FRAMES = 600, // for which inputs that have left the path may still lead to the goal
    NARROW_GROWTH = 8,   // a narrow repair takes this many times as long as the narrowest
};

// The attempts take these in turn. The last is for a game in which the old inputs are of little use after any
// change.
static const struct {
    PathStyle path;
    uint32_t span; // times BACK_OFF and REPAIR_FRAMES
} repair_styles[REPAIR_STYLES] = {
    {{.reach = 8, .look = 4, .pull = 4}, 1},
    {{.reach = 24, .look = 8, .pull = 1}, 2},
    {{.reach = 120, .look = 8, .trusts = true}, 2},
};

static uint32_t style_of(const Rejoin *join) {
    return (MAX(join->repairs, 1U) - 1) % REPAIR_STYLES;
}

// Where the recorder last stood on the trajectory's path, and where a repair is to begin.
typedef struct {
    uint32_t parted;   // a frame of the trajectory
    uint32_t recorded; // frames of the recorder...
    uint32_t frame;    // ...and the frame of the trajectory that they stand for
} Parting;

// Plays the trajectory's inputs from the join's frame.
static bool follow(PartSearch *part, const Rejoin *join, const ReferencePath *path, Parting *parting,
                   bool *arrived, Error *error) {
    const Trajectory *trajectory = join->trajectory;
    Recorder *recorder = &part->recorder;
    const Trajectory *recorded = &recorder->trajectory;
    const uint32_t began = recorded->frames;
    uint32_t followed = 0;
    uint32_t frame = join->frame;
    *parting = (Parting){.parted = frame};
    *arrived = trajectory_end(recorded)->goal;
    for (bool failed = false; recorded->frames < join->most_frames && !failed && !*arrived &&
                              recorded->frames - began - followed <= ASTRAY_FRAMES;) {
        const Input input = frame < trajectory->frames ? trajectory->inputs[path_next_input(path, frame)] : 0;
        if (!recorder_step(recorder, input, error)) {
            return false;
        }
        const PathPoint *point = trajectory_end(recorded);
        const int64_t next = path_follow(path, frame, input, point);
        frame = next >= 0 ? (uint32_t)next : MIN(frame + 1, trajectory->frames);
        failed = (point->failed && !trajectory->points[frame].failed) ||
                 path_is_skipped(path, part->milestones, parting->parted, point[-1].stage, point->stage);
        if (next >= 0 && !failed && began + followed + 1 == recorded->frames) {
            followed++;
            parting->parted = frame;
        }
        *arrived = point->goal && !failed;
    }
    const uint32_t back = MIN(followed, BACK_OFF * repair_styles[style_of(join)].span);
    parting->recorded = began + followed - back;
    parting->frame = MAX(parting->parted - MIN(back, parting->parted), join->frame);
    return true;
}

// Searches from the recorder's end for a state that is in step with the trajectory beyond its frame `parted`.
// A state that is well past that frame will do too, if it is no later than is allowed.
static bool repair(PartSearch *part, Rejoin *join, const ReferencePath *path, uint32_t parted, bool *mended,
                   Error *error) {
    const Trajectory *recorded = &part->recorder.trajectory;
    const uint32_t width = part->problem.width;
    const uint32_t frames = MIN(parted - join->frame + REPAIR_FRAMES * repair_styles[style_of(join)].span,
                                join->most_frames - MIN(recorded->frames, join->most_frames));
    const int32_t least_lead = (int32_t)join->trajectory->frames - (int32_t)join->most_frames;
    const double narrow = NARROW_GROWTH * part_least_seconds(part, frames);
    WindowSearch search = {
        .heuristic = {.path = path,
                      .start = {join->frame, 0},
                      .rejoin_at = MIN(parted + IN_STEP_FRAMES / 2, join->trajectory->frames),
                      .least_lead = least_lead},
        .frames = frames,
        .width = width > 0 || effort_is_timed(part->effort) ? width : IMPROVE_DEFAULT_WIDTH,
        .seconds = part_allow(part, frames, join->is_narrow ? MIN(join->seconds, narrow) : join->seconds)};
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
            cursor = heuristic_follow(&search.heuristic, cursor, recorded, depth);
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
    bool done = path_build(&path, join->trajectory, repair_styles[style_of(join)].path, error);
    for (bool mended = true; done && mended;) {
        Parting parting;
        done = follow(part, join, &path, &parting, joined, error);
        if (!done || *joined || !join->repairs || part_must_stop(part)) {
            break;
        }
        recorder_rewind(recorder, parting.recorded);
        join->frame = parting.frame;
        done = repair(part, join, &path, parting.parted + 1, &mended, error);
    }
    path_free(&path);
    return done;
}
