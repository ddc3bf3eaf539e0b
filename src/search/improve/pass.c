// What a pass does with one window: it searches it, and carries its lead on, joins it on or gives it up.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/part_search.h"

// The end of a window's route is chosen blind to what comes next, so one part in this many is searched again.
enum { OVERLAP_PARTS = 4 };

#define REPAIR_SHARE 0.25 // of a pass's time, that a repair may take besides

// The passes take these in turn. docs/improve.md says what each is good at.
static const PathStyle styles[PATH_STYLES] = {
    {.reach = 24, .look = 8, .pull = 0},
    {.reach = 8, .look = 2, .pull = 4, .trusts = true, .crowds = true},
    {.reach = 120, .look = 8, .pull = 0, .trusts = true},
    {.reach = 24, .look = 16, .pull = 1},
    {.reach = 8, .look = 4, .pull = 1},
};

uint32_t part_cost(const PartSearch *part, const Trajectory *trajectory) {
    return part->problem.coast > 0 ? inputs_until_last(trajectory->inputs, trajectory->frames)
                                   : trajectory->frames;
}

bool part_set_best(PartSearch *part, const Trajectory *trajectory, Error *error) {
    free(part->shares);
    part->shares = memory_new(trajectory->frames, 1, error);
    if (!part->shares ||
        (trajectory != &part->best && !trajectory_copy(&part->best, trajectory, trajectory->frames, error)) ||
        !path_build(&part->path, &part->best, styles[part->state.passes % PATH_STYLES], error)) {
        return false;
    }
    path_share_width(&part->path, part->shares);
    return true;
}

// All that has been gained so far was gained before it.
uint32_t part_pass_end(const PartSearch *part) {
    const uint32_t to = part->settings.to;
    const uint32_t spared = to > 0 ? part->old.frames - MIN(to, part->old.frames) : 0;
    return part->best.frames - MIN(spared, part->best.frames);
}

static bool return_to_best(PartSearch *part, uint32_t frame, Error *error) {
    frame = MIN(MAX(frame, part->settings.from), part->best.frames);
    part->state.has_lead = false;
    part->state.cursor = (PathCursor){frame, IN_STEP_FRAMES};
    return recorder_load(&part->recorder, part->best.inputs, frame, error);
}

static bool recorder_is_better(const PartSearch *part) {
    const Trajectory *trajectory = &part->recorder.trajectory;
    const uint32_t cost = part_cost(part, trajectory);
    const uint32_t coast = part->problem.coast;
    return trajectory_end(trajectory)->goal && cost < part_cost(part, &part->best) &&
           (coast == 0 ||
            trajectory->frames - cost <= MAX(coast, part->old.frames - part_cost(part, &part->old)));
}

bool part_offer_recorder(PartSearch *part, Error *error) {
    return !recorder_is_better(part) || part_set_best(part, &part->recorder.trajectory, error);
}

// If the recorder is a frame or more ahead, tries to make it the start of the best trajectory. The recorder
// stays as it is.
static bool try_join(PartSearch *part, bool repairs, Error *error) {
    PassState *state = &part->state;
    const uint32_t frames = part->recorder.trajectory.frames;
    Rejoin join = {.trajectory = &part->best,
                   .frame = state->cursor.frame,
                   .most_frames = part->best.frames - 1,
                   .repairs = repairs,
                   .seconds = part->pass_seconds * REPAIR_SHARE};
    bool joined = false;
    if (!state->has_lead || join.frame <= frames) {
        return true;
    }
    if (!part_rejoin(part, &join, &joined, error)) {
        return false;
    }
    if (joined && recorder_is_better(part)) {
        return part_set_best(part, &part->recorder.trajectory, error) && return_to_best(part, frames, error);
    }
    recorder_rewind(&part->recorder, frames);
    return true;
}

bool part_settle(PartSearch *part, Error *error) {
    return try_join(part, false, error);
}

// Saves what lead it can, and goes on from the best trajectory.
static bool end_lead(PartSearch *part, Error *error) {
    if (!try_join(part, true, error)) {
        return false;
    }
    return effort_was_interrupted(part->effort) ||
           return_to_best(part, MAX(part->state.cursor.frame, part->recorder.trajectory.frames), error);
}

typedef struct {
    WindowSearch search;
    uint32_t kept; // of its frames
} Window;

static double sum_shares(const PartSearch *part, uint32_t first, uint32_t end) {
    uint64_t sum = 0;
    for (uint32_t frame = first; frame < MIN(end, part->best.frames); frame++) {
        sum += part->shares[frame];
    }
    return (double)sum;
}

static Window plan_window(const PartSearch *part) {
    const uint32_t size = part->settings.window > 0 ? part->settings.window : IMPROVE_DEFAULT_WINDOW;
    const uint32_t first = part->state.cursor.frame;
    const uint32_t left = part_pass_end(part) - first;
    const uint32_t to_goal = part->best.frames - part->recorder.trajectory.frames;
    const bool last = left <= size + size / 2;
    const bool finishes = last && part_pass_end(part) == part->best.frames;
    const uint32_t searched = finishes ? to_goal : MIN(last ? left : size, to_goal);
    const uint32_t frames = MIN(searched + IN_STEP_FRAMES, to_goal);
    const uint32_t kept = last ? frames : searched - searched / OVERLAP_PARTS;
    const double share =
        last ? 1 : sum_shares(part, first, first + kept) / sum_shares(part, first, part_pass_end(part));
    const uint32_t width = part->problem.width;
    const double seconds = (part->pass_deadline - effort_now(part->effort)) * share;
    return (Window){
        .search = {.heuristic = {.path = &part->path,
                                 .start = part->state.cursor,
                                 .closes_at = finishes ? 0 : searched,
                                 .only_follows = last && !finishes},
                   .frames = frames,
                   .width = width > 0 || effort_is_timed(part->effort) ? width : IMPROVE_DEFAULT_WIDTH,
                   .coasts = finishes,
                   .is_window = true,
                   .seconds = part_allow(part, frames, seconds)},
        .kept = kept};
}

// Whether the end of the recorder, which is on `cursor`, is further on than the best trajectory is after as
// many frames.
static bool is_ahead(const PartSearch *part, PathCursor cursor) {
    const Trajectory *trajectory = &part->recorder.trajectory;
    return trajectory->frames < part->best.frames && !trajectory_end(trajectory)->goal &&
           path_progress(&part->path, cursor.frame, trajectory_end(trajectory)) >
               path_progress_at(&part->path, trajectory->frames);
}

// Searches the window again, only as far as its peak, and tries to join the rest on there.
static bool salvage(PartSearch *part, const Window *window, Error *error) {
    PassState *state = &part->state;
    WindowSearch search = window->search;
    search.frames = search.peak;
    search.coasts = search.is_window = false;
    search.seconds =
        part_allow(part, search.frames, search.seconds * search.peak / window->search.frames / 2);
    Route route = {0};
    bool sound = false;
    state->has_lead = true;
    const bool done =
        window_search_run(part, &search, &route, error) &&
        part_play_route(part, &search.heuristic, &route, route.frames, &state->cursor, &sound, error) &&
        (!sound || part_must_stop(part) || try_join(part, true, error));
    free(route.inputs);
    return done;
}

// For a window that ends no further on than the best trajectory.
static bool give_up_window(PartSearch *part, const Window *window, Error *error) {
    PassState *state = &part->state;
    const uint32_t began = window->search.heuristic.depth;
    const bool has_lead = state->has_lead;
    if (window->search.peak > 0) {
        if (!salvage(part, window, error)) {
            return false;
        }
        if (!state->has_lead) {
            return true; // it was joined on
        }
        recorder_rewind(&part->recorder, began);
        state->cursor = window->search.heuristic.start;
    }
    return has_lead ? end_lead(part, error) : return_to_best(part, began + window->kept, error);
}

static bool take_route(PartSearch *part, const Window *window, const Route *route, Error *error) {
    PassState *state = &part->state;
    Recorder *recorder = &part->recorder;
    const ProgressHeuristic *heuristic = &window->search.heuristic;
    PathCursor cursor = state->cursor;
    bool sound = false;
    if (!part_play_route(part, heuristic, route, route->frames + route->coast, &cursor, &sound, error)) {
        return false;
    }
    if (sound && recorder_is_better(part)) {
        return part_set_best(part, &recorder->trajectory, error) && return_to_best(part, UINT32_MAX, error);
    }
    const bool ahead = sound && route->frames > 0 && is_ahead(part, cursor);
    recorder_rewind(recorder, heuristic->depth);
    if (!ahead) {
        return give_up_window(part, window, error);
    }
    state->has_lead = true;
    const uint32_t kept = MIN(window->kept, route->frames);
    if (!part_play_route(part, heuristic, route, kept, &state->cursor, &sound, error)) {
        return false;
    }
    return try_join(part, false, error);
}

bool part_search_window(PartSearch *part, bool *over, Error *error) {
    PassState *state = &part->state;
    if (state->cursor.frame >= part_pass_end(part)) {
        *over = true;
        return end_lead(part, error);
    }
    Window window = plan_window(part);
    Route route = {0};
    const bool done = window_search_run(part, &window.search, &route, error) &&
                      (effort_was_interrupted(part->effort) || take_route(part, &window, &route, error));
    free(route.inputs);
    return done;
}

bool part_begin_pass(PartSearch *part, Error *error) {
    part->state.pass_began = part_cost(part, &part->best);
    part->state.widest = 0;
    return part_set_best(part, &part->best, error) && return_to_best(part, 0, error);
}
