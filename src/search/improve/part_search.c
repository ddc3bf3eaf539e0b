// Runs the passes over a part, and shares out its time among them.
#include "search/improve/part_search.h"

#include <stdlib.h>

#include "base/memory.h"

// The share of the time that is left which each pass takes. Cheap passes come first: each makes the guide
// better for the next. The last share is for all further passes.
static const double pass_shares[] = {0.02, 0.03, 0.05, 0.1, 0.3, 0.7};

static bool end_pass(PartSearch *part, double began, Error *error) {
    PassState *state = &part->state;
    const uint32_t cost = part_cost(part, &part->best);
    const ImproveProgress progress = {.pass = ++state->passes,
                                      .frames = cost,
                                      .gained = (int32_t)(state->pass_began - cost),
                                      .widest = state->widest,
                                      .seconds = effort_now(part->effort) - began};
    state->stale = progress.gained > 0 ? 0 : state->stale + 1;
    if (part->settings.tell) {
        part->settings.tell(part->settings.tell_context, &progress);
    }
    return part_begin_pass(part, error);
}

static bool run_pass(PartSearch *part, Error *error) {
    const double began = effort_now(part->effort);
    const bool last = part->state.passes + 1 == part->settings.passes;
    const size_t share =
        last ? COUNT_OF(pass_shares) - 1 : MIN(part->state.passes, COUNT_OF(pass_shares) - 1);
    part->pass_deadline = began + (part->deadline - began) * pass_shares[share];
    part->effort->sum->log = (SearchLog){0};
    for (bool over = false; !over && !part_must_stop(part);) {
        if (!part_search_window(part, &over, error)) {
            return false;
        }
        if (effort_was_interrupted(part->effort)) {
            break;
        }
        part->state.searches++;
        if (over && !end_pass(part, began, error)) {
            return false;
        }
        part_save(part);
    }
    return true;
}

// Once every style has failed, only a wider beam can help.
static bool is_worth_a_pass(const PartSearch *part) {
    const PassState *state = &part->state;
    const uint32_t passes = part->settings.passes;
    const bool widens = effort_is_timed(part->effort) && state->passes < COUNT_OF(pass_shares);
    return (passes == 0 || state->passes < passes) && (state->stale < PATH_STYLES || widens);
}

bool part_shorten(PartSearch *part, Error *error) {
    const Trajectory *old = &part->recorder.trajectory;
    for (uint32_t frame = 1; frame <= old->frames; frame++) {
        part->old_fails |= old->points[frame].failed;
    }
    bool done = trajectory_copy(&part->old, old, old->frames, error) && part_set_best(part, old, error) &&
                part_begin_pass(part, error) && part_resume(part, error);
    while (done && is_worth_a_pass(part) && !part_must_stop(part)) {
        done = run_pass(part, error) || effort_run_out(part->effort, error);
    }
    return done && (part->effort->sum->end == SEARCH_OUT_OF_MEMORY || part_settle(part, error));
}

void part_close(PartSearch *part) {
    part->effort->sum->steps += part->state.steps;
    path_free(&part->path);
    trajectory_free(&part->old);
    trajectory_free(&part->best);
    recorder_close(&part->recorder);
    free(part->window_folder);
}
